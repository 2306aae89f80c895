from django.urls import include, path

from judging.quality import judgments_api, pages, progress_api
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("judging/", pages.dashboard, name="dashboard"),
    path("judging/import/", pages.import_judgments, name="judgments"),
    path("judging/waiting/", pages.waiting, name="waiting"),
    path("judging/history/", pages.history, name="history"),
    path("judging/disputes/", pages.queue, name="adjudication"),
]

study_routes = [
    path("progress/", progress_api.StudyProgress.as_view(), name="api_progress"),
    path("waiting/", progress_api.Waiting.as_view(), name="api_waiting"),
    path("waiting/offer/", progress_api.OfferAgain.as_view(), name="api_offer_again"),
    path("topics/", progress_api.Topics.as_view(), name="api_topics"),
    path("assessors/", progress_api.Assessors.as_view(), name="api_assessors"),
    path("agreement/", progress_api.StudyAgreement.as_view(), name="api_agreement"),
    path("judgments/", judgments_api.Judgments.as_view(), name="api_judgments"),
    path("history/", judgments_api.History.as_view(), name="api_history"),
    path("disputes/", judgments_api.Disputes.as_view(), name="api_disputes"),
    path("adjudications/", judgments_api.Adjudicate.as_view(), name="api_adjudicate"),
]

urlpatterns = [
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
