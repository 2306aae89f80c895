"""Django's admin: a read-only list of one's own studies, with the exports as actions.

Nothing can be edited here, since every write must go through a service.
"""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME, ActionForm
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import URLPattern, URLResolver, path, re_path, reverse
from django.utils.html import format_html

from judging.models import Role, Study
from judging.people.access import account_of, studies_for
from judging.results.downloads import Download, attachment
from judging.results.exports import export_download
from judging.results.forms import opening_split
from judging.results.options import UNJUDGED_CHOICES, ExportOptions
from scoring.errors import InputError
from scoring.export.files import zipped


class StudiesSite(admin.AdminSite):
    site_header = site_title = "Tagpool"
    index_title = "Exports"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        if account_of(request.user).is_superuser or studies_for(request.user, Role.ADMIN).exists():
            return True
        raise PermissionDenied("This page is for the admins of a study.")

    def get_urls(self) -> list[URLPattern | URLResolver]:
        """Without Django's own sign-in and password pages: they would be an unthrottled way in."""
        studies = self.get_model_admin(Study)
        return [
            path("", self.admin_view(self.to_studies), name="index"),
            path("jsi18n/", self.admin_view(self.i18n_javascript, cacheable=True), name="jsi18n"),
            re_path(
                r"^(?P<app_label>judging)/$", self.admin_view(self.to_studies), name="app_list"
            ),
            path(
                "judging/study/",
                self.admin_view(studies.changelist_view),
                name="judging_study_changelist",
            ),
        ]

    def to_studies(self, request: HttpRequest, app_label: str = "") -> HttpResponse:
        return redirect("admin:judging_study_changelist")


site = StudiesSite()
site.disable_action("delete_selected")


class ExportChoice(ActionForm):
    """It starts as each study's Report and Export tabs do."""

    photos = forms.ChoiceField(
        choices={"": "The test split, if any", "all": "All photos"}, required=False
    )
    unjudged = forms.ChoiceField(
        label="Unjudged tags",
        choices=UNJUDGED_CHOICES | {"": "No rule"},
        initial="skip",
        required=False,
    )


def _options(request: HttpRequest, study: Study, kind: str, graded: bool) -> ExportOptions:
    split = None if request.POST.get("photos") == "all" else opening_split(study)
    unjudged = request.POST.get("unjudged", "skip") or None
    return ExportOptions(split=split, unjudged=unjudged, graded=graded).for_kind(kind)


def _action(kind: str, description: str, *, graded: bool = False) -> Any:
    def export(
        studies: "StudyAdmin", request: HttpRequest, chosen: QuerySet[Study]
    ) -> HttpResponseBase | None:
        downloads = []
        for study in chosen:
            try:
                downloads.append(
                    export_download(study, kind, _options(request, study, kind, graded))
                )
            except InputError as error:
                messages.error(request, f"Nothing was exported. {study.slug}: {error}")
                return None
            for warning in downloads[-1].warnings:
                messages.warning(request, f"In {downloads[-1].name}: {warning}")
        if len(downloads) < 2:
            return attachment(downloads[0]) if downloads else None
        return attachment(
            Download(f"{kind}.zip", zipped({file.name: file.read() for file in downloads}))
        )

    export.__name__ = f"export_graded_{kind}" if graded else f"export_{kind}"
    return admin.action(description=description)(export)


@admin.register(Study, site=site)
class StudyAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    change_list_template = "judging/results/admin_studies.html"
    list_display = ["name", "state", "opens_on", "depth", "overlap", "created_at"]
    list_display_links = None
    ordering = ["slug"]
    action_form = ExportChoice
    actions = [
        _action("qrels", "Download qrels"),
        _action("qrels", "Download graded qrels", graded=True),
        _action("runs", "Download runs"),
        _action("judgments", "Download raw judgments"),
        _action("pool", "Download the pool"),
        _action("publication", "Download for publishing"),
    ]

    @admin.display(ordering="slug")
    def name(self, study: Study) -> str:
        return format_html('<a href="{}">{}</a>', reverse("exports", args=[study.slug]), study.slug)

    @admin.display(description="Report opens on")
    def opens_on(self, study: Study) -> str:
        return "The test split" if opening_split(study) else "All photos"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        return studies_for(request.user, Role.ADMIN)

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        # Django hands these to the database unchecked.
        if not all(
            pk.isascii() and pk.isdigit() for pk in request.POST.getlist(ACTION_CHECKBOX_NAME)
        ):
            raise BadRequest("Choose studies from the list.")
        return super().changelist_view(request, extra_context)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return False

    def has_view_permission(self, request: HttpRequest, obj: Study | None = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Study | None = None) -> bool:
        return False
