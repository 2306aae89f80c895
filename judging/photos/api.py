"""A study's photos and their images."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s
from rest_framework.views import APIView

from judging import models
from judging.jobs.api import (
    MAYBE_FILES,
    WITH_FILES,
    JobOptions,
    Summary,
    job_route,
    start,
    uploads,
)
from judging.people.access import ADMINS, RESEARCHERS
from judging.photos import pages
from judging.photos.operations import IMPORT_PHOTOS, SAMPLE
from judging.photos.removal import remove_photos
from judging.photos.stored_images import dismiss_broken_reports
from judging.queue.claims import broken_reports
from judging.web.api.paging import Paging, narrowed, page_of, paged
from judging.web.api.parsing import Input, text, texts
from judging.web.api.routes import Output, StudyCall, route
from judging.web.links import absolute_url
from scoring.errors import some


class Photo(Output):
    photo_id = s.CharField(source="key")
    image = s.SerializerMethodField(
        help_text="The address of its image on this server, which takes your token."
    )
    image_url = s.CharField(
        help_text="The address that was given for its image. Never send your token there."
    )
    title = s.CharField()
    description = s.CharField(help_text="As imported. It may hold HTML, which is not made safe.")
    owner = s.CharField()
    tags = s.ListField(child=s.CharField())
    gold_tags = s.ListField(child=s.CharField())
    page_url = s.CharField()
    licence = s.CharField()
    topic = s.CharField()
    split = s.CharField()

    def get_image(self, photo: models.Photo) -> str | None:
        path = reverse("api_image", args=[self.context["slug"], photo.handle])
        return absolute_url(path, self.context["request"]) if photo.image else None


class PhotoFilter(Paging):
    photo_id = text()
    topic = text()
    split = text()


class PhotoImport(JobOptions):
    operation = IMPORT_PHOTOS
    files = uploads("Images, a table, saved Flickr responses, or a zip of them.")


class PhotoIds(Input):
    photo_ids = texts(required=True)


class BrokenImage(Output):
    photo_id = s.CharField(source="photo.key")
    assessor = s.CharField(source="member.name")


def named_photos(call: StudyCall) -> QuerySet[models.Photo]:
    photos = call.study.photos.filter(key__in=call.body["photo_ids"])
    if unknown := set(call.body["photo_ids"]).difference(photos.values_list("key", flat=True)):
        raise Http404(f"The study has no photo {some(sorted(unknown))}. Nothing was changed.")
    return photos


class Photos(APIView):
    parser_classes = WITH_FILES

    @route("list_photos", "Photos", ADMINS, query=PhotoFilter, answer=page_of(Photo))
    def get(self, call: StudyCall) -> Any:
        """List the photos, in the order of their import."""
        photos = call.study.photos.order_by("pk")
        return paged(call, narrowed(call, photos, photo_id="key", topic="topic", split="split"))

    @job_route("Photos", PhotoImport)
    def post(self, call: StudyCall) -> Any:
        """Add photos, and update known ones."""
        return start(call, IMPORT_PHOTOS)


class RemovePhotos(APIView):
    @route("remove_photos", "Photos", ADMINS, body=PhotoIds, answer=Summary)
    def post(self, call: StudyCall) -> Any:
        """Remove photos, except any that have grades or are being judged.

        `data.removed` is their number.
        """
        return remove_photos(study=call.study, photos=named_photos(call))


class Image(APIView):
    @route("get_image", "Photos", RESEARCHERS, files={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, call: StudyCall, id: str) -> Any:
        """Download a photo’s display copy, from the address in its `image`."""
        return pages.image(call.request, get_object_or_404(call.study.photos, handle=id).handle)


class BrokenImages(APIView):
    @route("list_broken_images", "Photos", ADMINS, query=Paging, answer=page_of(BrokenImage))
    def get(self, call: StudyCall) -> Any:
        """List assessors’ reports of an image that did not load."""
        return paged(call, broken_reports(call.study))


class DismissBrokenImages(APIView):
    @route("dismiss_broken_images", "Photos", ADMINS, body=PhotoIds)
    def post(self, call: StudyCall) -> None:
        """Drop those reports, and offer the photos again."""
        dismiss_broken_reports(study=call.study, photos=named_photos(call))


class Sampling(JobOptions):
    operation = SAMPLE
    files = uploads("The larger set of photos. By default the study’s own.", required=False)


class Sample(APIView):
    parser_classes = MAYBE_FILES

    @job_route("Baselines", Sampling)
    def post(self, call: StudyCall) -> Any:
        """Draw photos evenly over tag classes and topics, and split them into train and test."""
        return start(call, SAMPLE)
