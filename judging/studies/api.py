"""Studies and their settings."""

from typing import Any

from rest_framework import serializers as s
from rest_framework.views import APIView

from judging import models
from judging.models import Role
from judging.models.studies import CONTEXT_FIELDS
from judging.people.access import (
    ADMINS,
    RESEARCHERS,
    creator_of_studies,
    studies_for,
)
from judging.studies.deletion import delete_study
from judging.studies.editing import create_study, update_study
from judging.studies.options import NAME_HELP, SETTINGS, StudySettings
from judging.web.api.option_fields import OptionsInput
from judging.web.api.paging import Paging, page_of, paged
from judging.web.api.parsing import Input
from judging.web.api.routes import Call, StudyCall, route
from scoring.support.options import declared


class Settings(OptionsInput):
    declaration = StudySettings
    has_defaults = False
    may_be_null = ("budget", "seed")


class NewStudy(Settings):
    slug = s.SlugField(max_length=50, help_text=f"Its name. {NAME_HELP}")


class Study(s.ModelSerializer[models.Study]):
    shown_fields = s.ListField(child=s.ChoiceField(list(CONTEXT_FIELDS)))

    class Meta:
        model = models.Study
        fields = read_only_fields = ["slug", *SETTINGS, "pool_outdated", "simulated", "created_at"]
        extra_kwargs = {
            **{name: {"help_text": each.help} for name, each in declared(StudySettings).items()},
            "pool_outdated": {"help_text": "Runs or rules have changed since the last pooling."},
            "simulated": {"help_text": "The photos were drawn by a program."},
        }


class Deletion(Input):
    name = s.CharField(help_text="The study’s name once more, to confirm.")


class Studies(APIView):
    @route("list_studies", "Studies", None, query=Paging, answer=page_of(Study))
    def get(self, call: Call) -> Any:
        """List the studies in which you are a researcher or an admin."""
        return paged(call, studies_for(call.request.user, Role.RESEARCHER))

    @route("create_study", "Studies", None, body=NewStudy, answer=Study, status=201)
    def post(self, call: Call) -> Any:
        """Create a study, with you as its admin.

        For admins who have a password.
        """
        return create_study(admin=creator_of_studies(call.request.user), **call.body)


class OneStudy(APIView):
    @route("get_study", "Studies", RESEARCHERS, answer=Study)
    def get(self, call: StudyCall) -> Any:
        """Read a study’s settings."""
        return call.study

    @route("update_study", "Studies", ADMINS, body=Settings, answer=Study)
    def patch(self, call: StudyCall) -> Any:
        """Change settings.

        A change that would invalidate grades is refused, with the reason.
        """
        return update_study(study=call.study, **call.body)

    @route("delete_study", "Studies", ADMINS, query=Deletion)
    def delete(self, call: StudyCall) -> None:
        """Delete a study with all that is in it, for good."""
        delete_study(study=call.study, typed_name=call.query["name"])
