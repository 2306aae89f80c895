"""Importing a publication."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.urls import reverse
from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.views import APIView

from judging import models
from judging.jobs.api import WITH_FILES, Job
from judging.people.access import account_of, creator_of_studies
from judging.publication.operations import ImportOptions, imports_of, start_import
from judging.web.api.option_fields import OptionsInput
from judging.web.api.routes import Call, route
from judging.web.links import absolute_url


class PublicationUpload(OptionsInput):
    declaration = ImportOptions
    files = s.FileField(help_text="One file: a publication zip.")

    def validate_files(self, file: Any) -> Any:
        if len(self.initial_data.getlist("files")) > 1:
            raise s.ValidationError("Import one publication at a time.")
        return file


class StudyImport(Job):
    study = s.SerializerMethodField(help_text="The new study’s name, once it is `done`.")

    def get_study(self, job: models.Job) -> str | None:
        return job.study.slug if job.summary else None

    def get_url(self, job: models.Job) -> str:
        return absolute_url(reverse("api_import", args=[job.handle]), self.context["request"])


class Imports(APIView):
    parser_classes = WITH_FILES

    def check_permissions(self, request: Request) -> None:
        """Before the upload is looked at."""
        super().check_permissions(request)
        creator_of_studies(request.user)

    @route("import_study", "Studies", None, body=PublicationUpload, answer=StudyImport, status=202)
    def post(self, call: Call) -> Any:
        """Make a study from a publication zip, with you as its admin.

        For admins who have a password. The study appears only when the job is done.
        """
        account = account_of(call.request.user)
        return start_import(account=account, file=call.body["files"], name=call.body.get("name"))


class OneImport(APIView):
    @route("get_import", "Studies", None, answer=StudyImport)
    def get(self, call: Call, id: str) -> Any:
        """Poll an import that you have started."""
        return get_object_or_404(imports_of(creator_of_studies(call.request.user)), handle=id)
