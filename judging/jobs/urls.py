from django.urls import include, path

from judging.jobs import api, pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("jobs/<slug:handle>/", pages.job_page, name="job"),
    path("jobs/<slug:handle>/progress/", pages.job_progress, name="job_progress"),
]

study_routes = [
    path("jobs/", api.Jobs.as_view(), name="api_jobs"),
    path("jobs/<slug:id>/", api.OneJob.as_view(), name="api_job"),
    path("jobs/<slug:id>/confirm/", api.Confirm.as_view(), name="api_confirm_job"),
    path("jobs/<slug:id>/discard/", api.Discard.as_view(), name="api_discard_job"),
]

urlpatterns = [
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
