"""Studies and their settings."""

from typing import Any

from rest_framework import serializers as s
from rest_framework.exceptions import PermissionDenied
from rest_framework.views import APIView

from judging import models
from judging.models import Role
from judging.models.studies import CONTEXT_FIELDS
from judging.people.access import ADMINS, RESEARCHERS, account_of, may_create_studies, studies_for
from judging.studies.deletion import delete_study
from judging.studies.editing import SETTINGS, create_study, update_study
from judging.web.api.paging import Paging, page_of, paged
from judging.web.api.parsing import Input
from judging.web.api.routes import Call, StudyCall, route

MEANINGS = {
    "state": "Of the judging. Paused hands out no new photos; closed takes no grades.",
    "depth": "How many of each system’s top tags are judged and scored.",
    "overlap": "Assessors per photo.",
    "overlap_share": "The percentage of photos that get `overlap` assessors. The others get one.",
    "economy": "Ask only for tags that can change MRR, S@1, S@5 or P@5.",
    "normalize": "Which spellings count as one tag. Empty for an exact match.",
    "own_tags": "Whether runs may propose tags that the photo already has.",
    "instructions": "Plain text, which assessors read before their first photo.",
    "pool_outdated": "Runs or rules have changed since the last pooling.",
    "simulated": "The photos were drawn by a program.",
}


class Settings(Input, s.ModelSerializer[models.Study]):
    shown_fields = s.ListField(
        child=s.ChoiceField(list(CONTEXT_FIELDS)),
        required=False,
        help_text="What assessors see beside the photo.",
    )

    class Meta:
        model = models.Study
        fields = list(SETTINGS)
        extra_kwargs = {name: {"help_text": text} for name, text in MEANINGS.items()}


class NewStudy(Settings):
    slug = s.SlugField(max_length=50, help_text="Its name. Assessors see it, so name no system.")

    class Meta(Settings.Meta):
        fields = ["slug", *SETTINGS]


class Study(s.ModelSerializer[models.Study]):
    shown_fields = s.ListField(child=s.ChoiceField(list(CONTEXT_FIELDS)))

    class Meta(Settings.Meta):
        fields = read_only_fields = ["slug", *SETTINGS, "pool_outdated", "simulated", "created_at"]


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
        if not may_create_studies(call.request.user):
            raise PermissionDenied("Only admins who sign in with a password can create a study.")
        return create_study(admin=account_of(call.request.user), **call.body)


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
