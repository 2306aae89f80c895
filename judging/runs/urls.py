from django.urls import include, path

from judging.runs import api, pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("runs/", pages.run_list, name="runs"),
    path("runs/<int:pk>/remove/", pages.remove, name="remove_run"),
    path("runs/predictions/", pages.predictions, name="predictions"),
    path("runs/predictions/<int:pk>/remove/", pages.remove_predictor, name="remove_predictor"),
    path("pool/", pages.pool, name="pool"),
]

study_routes = [
    path("runs/", api.Runs.as_view(), name="api_runs"),
    path("runs/remove/", api.RemoveRun.as_view(), name="api_remove_run"),
    path("predictions/", api.Predictions.as_view(), name="api_predictions"),
    path("predictions/remove/", api.RemovePredictions.as_view(), name="api_remove_predictions"),
    path("pool/", api.Pool.as_view(), name="api_pool"),
]

urlpatterns = [
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
