from django.urls import path

from judging.results import export_pages as exports
from judging.results import report_pages as reports

urlpatterns = [
    path("report/", reports.report, name="report"),
    path("report/photos/", reports.report_photos, name="report_photos"),
    path("report/style.css", reports.report_style, name="report_style"),
    path("report/download/<slug:format>", reports.report_file, name="report_file"),
    path("report/figures/<slug:figure>.<slug:format>", reports.report_figure, name="report_figure"),
    path("export/", exports.exports, name="exports"),
    path("export/<slug:kind>", exports.export_file, name="export_file"),
]
