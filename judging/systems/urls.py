from django.urls import include, path

from judging.systems import api, pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("runs/baselines/", pages.recommend, name="recommend"),
    path("runs/images/", pages.recommend_from_images, name="recommend_from_images"),
    path("runs/predict/", pages.predict, name="predict"),
    path("runs/tune/", pages.tune, name="tune"),
]

study_routes = [
    path("recommend/", api.Recommend.as_view(), name="api_recommend"),
    path("predict/", api.Predict.as_view(), name="api_predict"),
    path("tune/", api.Tune.as_view(), name="api_tune"),
]

urlpatterns = [
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
