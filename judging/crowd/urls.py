from django.urls import include, path

from judging.crowd import answer_pages, api, call_pages, join_pages, review_pages, work_pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("crowd/", call_pages.calls, name="crowd"),
    path("crowd/new/", call_pages.new_call, name="new_call"),
    path("crowd/<int:number>/", call_pages.one_call, name="call"),
    path("crowd/<int:number>/try/", join_pages.trial, name="try_call"),
    path("crowd/workers/", review_pages.workers, name="workers"),
    path("crowd/workers/<slug:handle>/", review_pages.one_worker, name="worker"),
    path("crowd/workers.csv", review_pages.pay_sheet_file, name="pay_sheet"),
    path("crowd/answers/", answer_pages.known_answers, name="known_answers"),
    path("crowd/answers/<slug:handle>/", answer_pages.known_photo, name="known_photo"),
    path("work/<int:number>/", work_pages.work, name="work"),
]

study_routes = [
    path("calls/", api.Calls.as_view(), name="api_calls"),
    path("calls/<int:number>/", api.OneCall.as_view(), name="api_call"),
    path("workers/", api.Workers.as_view(), name="api_workers"),
    path("workers/<slug:id>/", api.OneWorker.as_view(), name="api_worker"),
    path("workers/<slug:id>/erase/", api.EraseWorker.as_view(), name="api_erase_worker"),
    path("exports/workers/", api.PaySheet.as_view(), name="api_pay_sheet"),
]

urlpatterns = [
    path("join/<slug:token>/", join_pages.join, name="join"),
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
