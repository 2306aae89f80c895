from django.urls import path

from judging.systems import pages as baselines

urlpatterns = [
    path("runs/baselines/", baselines.recommend, name="recommend"),
    path("runs/tune/", baselines.tune, name="tune"),
    path("photos/sample/", baselines.sample, name="sample"),
]
