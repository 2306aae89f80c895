"""The report and the exports. Their options have the names of the commands' flags."""

import json
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as s
from rest_framework.views import APIView

from judging.models import Role
from judging.people.access import RESEARCHERS, gate
from judging.results.downloads import Download, attachment
from judging.results.exports import EXPORTS, export_download
from judging.results.options import ExportOptions, ReportOptions, Scope
from judging.results.report_files import (
    PER_PHOTO_HELP,
    ReportFile,
    figure_download,
    report_download,
)
from judging.results.reports import study_selection
from judging.web.api.option_fields import OptionsInput
from judging.web.api.paging import Paging, page_of, paged
from judging.web.api.parsing import text
from judging.web.api.routes import Output, StudyCall, route
from scoring.core.grades import Outcome
from scoring.report.browse import STATES, browse
from scoring.report.formats import CSV_TABLES, FORMATS

SUBJECT = "Reports and exports"
#: One route serves all of these, so that it can never give what only admins may have.
KINDS = [kind for kind, role in EXPORTS.items() if role == Role.RESEARCHER]
#: nginx refuses an answer whose headers pass 4 kB.
MAX_WARNING_BYTES = 2500
WARNINGS = OpenApiParameter(
    "Tagpool-Warnings",
    location=OpenApiParameter.HEADER,
    response=[200],
    description="A JSON list of what the file leaves out or might mislead about.",
)


class ReportQuery(OptionsInput):
    declaration = ReportOptions
    format = s.ChoiceField([*FORMATS, "methods"], default="json")
    table = s.ChoiceField(CSV_TABLES, default="scores", help_text="For CSV.")
    per_photo = s.BooleanField(default=False, help_text=PER_PHOTO_HELP)


class FigureQuery(OptionsInput):
    declaration = ReportOptions
    figure = s.ChoiceField(["scores", "curves", "classes"], default="scores")
    format = s.ChoiceField(["svg", "pdf"], default="svg")


class PhotoScoresQuery(OptionsInput, Paging):
    declaration = Scope
    measure = text(default="MRR")
    tag = text(required=False, help_text="Only photos for which a system proposed this tag.")
    photo_id = text(required=False, help_text="Only photos with this in their id.")
    state = s.ChoiceField(list(STATES), required=False, help_text="Only photos in this state.")


class ExportQuery(OptionsInput):
    declaration = ExportOptions


class PublicationQuery(ExportQuery):
    only = ("split", "topic", "system", "unjudged")


class Comparison(Output):
    a = s.CharField()
    b = s.CharField()
    measure = s.CharField()
    difference = s.FloatField(help_text="a minus b.")
    p = s.FloatField()
    p_adjusted = s.FloatField()


class Alphas(Output):
    alpha_binary = s.FloatField(allow_null=True)
    alpha_ordinal = s.FloatField(allow_null=True)


class Report(Output):
    """The main keys. It is the same JSON as `tagpool report --format json` prints."""

    photos = s.IntegerField(help_text="That the means are taken over.")
    depth = s.IntegerField()
    provisional = s.BooleanField(help_text="Judging is not complete.")
    systems = s.DictField(
        child=s.DictField(child=s.FloatField(allow_null=True)), help_text="By system and measure."
    )
    warnings = s.ListField(child=s.CharField())
    comparisons = Comparison(many=True)
    agreement = Alphas()


class RankedTag(Output):
    tag = s.CharField()
    state = s.ChoiceField([*(outcome.value for outcome in Outcome), "unjudged", "repeat"])
    own = s.BooleanField(help_text="The photo already has it.")


class PhotoScores(Output):
    photo_id = s.CharField(source="id")
    scores = s.DictField(
        child=s.FloatField(allow_null=True), help_text="By system. Null until the photo is judged."
    )
    rankings = s.DictField(source="ranked", child=RankedTag(many=True), help_text="By system.")


def _files(*types: str) -> dict[Any, Any]:
    return {(200, name): OpenApiTypes.BINARY for name in types}


def _send(download: Download) -> HttpResponseBase:
    response, shown = attachment(download), list(download.warnings)
    kept = len(shown)
    while len(json.dumps(shown)) > MAX_WARNING_BYTES:
        kept -= 1
        shown[kept:] = [f"And {len(download.warnings) - kept} more, which the study’s pages show."]
    response[WARNINGS.name] = json.dumps(shown)
    return response


@extend_schema(parameters=[WARNINGS])
class StudyReport(APIView):
    FILES = {
        (200, "application/json"): Report,
        **_files("text/plain", "text/csv", "application/x-tex", "text/html"),
    }

    @route("get_report", SUBJECT, RESEARCHERS, query=ReportQuery, files=FILES)
    def get(self, call: StudyCall) -> Any:
        """Score and compare the systems."""
        file = ReportFile(*(call.query[key] for key in ReportFile._fields))
        return _send(report_download(call.study, ReportOptions.of(call.query), file))


@extend_schema(parameters=[WARNINGS])
class Figure(APIView):
    @route(
        "get_figure",
        SUBJECT,
        RESEARCHERS,
        query=FigureQuery,
        files=_files("image/svg+xml", "application/pdf"),
    )
    def get(self, call: StudyCall) -> Any:
        """Draw one of the report’s figures."""
        file = {key: call.query[key] for key in ("figure", "format")}
        return _send(figure_download(call.study, ReportOptions.of(call.query), **file))


class ReportPhotos(APIView):
    @route(
        "list_photo_scores",
        SUBJECT,
        RESEARCHERS,
        query=PhotoScoresQuery,
        answer=page_of(PhotoScores),
    )
    def get(self, call: StudyCall) -> Any:
        """List each photo’s score and graded ranking for each system, the judged photos first."""
        selection = study_selection(call.study, Scope.of(call.query))
        wanted = {key: call.query.get(key, "") for key in ("measure", "tag", "photo_id", "state")}
        return paged(call, browse(selection, **wanted))


@extend_schema(
    parameters=[WARNINGS, OpenApiParameter("kind", location=OpenApiParameter.PATH, enum=KINDS)]
)
class Export(APIView):
    FILES = _files("text/plain", "text/csv", "application/zip")

    @route("export", SUBJECT, RESEARCHERS, query=ExportQuery, files=FILES)
    def get(self, call: StudyCall, kind: str) -> Any:
        """Download `qrels`, `runs` (a zip), `judgments` or `pool` (CSV)."""
        return _send(export_download(call.study, kind, ExportOptions.of(call.query)))


@extend_schema(parameters=[WARNINGS])
class Publication(APIView):
    @route(
        "export_publication",
        SUBJECT,
        gate(EXPORTS["publication"]),
        query=PublicationQuery,
        files=_files("application/zip"),
    )
    def get(self, call: StudyCall) -> Any:
        """Download the study for publishing, with its judgments under pseudonyms."""
        return _send(export_download(call.study, "publication", ExportOptions.of(call.query)))
