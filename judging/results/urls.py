from django.urls import include, path, re_path

from judging.results import api, export_pages, photo_pages, report_pages, tag_pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("report/", report_pages.report, name="report"),
    path("report/photos/", photo_pages.report_photos, name="report_photos"),
    path("report/tags/", tag_pages.report_tags, name="report_tags"),
    path("report/<slug:part>/", report_pages.report, name="report_part"),
    path("report/style.css", report_pages.report_style, name="report_style"),
    path("report/download/<slug:format>", report_pages.report_file, name="report_file"),
    path(
        "report/figures/<slug:figure>.<slug:format>",
        report_pages.report_figure,
        name="report_figure",
    ),
    path("export/", export_pages.exports, name="exports"),
    path("export/<slug:kind>", export_pages.export_file, name="export_file"),
]

study_routes = [
    path("report/", api.StudyReport.as_view(), name="api_report"),
    path("report/figure/", api.Figure.as_view(), name="api_figure"),
    path("report/photos/", api.ReportPhotos.as_view(), name="api_report_photos"),
    re_path(
        rf"^exports/(?P<kind>{'|'.join(api.KINDS)})/$", api.Export.as_view(), name="api_export"
    ),
    path("exports/publication/", api.Publication.as_view(), name="api_publication"),
]

urlpatterns = [
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
