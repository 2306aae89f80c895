from django.urls import include, path

from judging.assessing import api
from judging.assessing import pages as judge

api_patterns = [
    path("next/", api.NextPhoto.as_view(), name="judge_next"),
    path("grades/", api.Grades.as_view(), name="judge_grades"),
    path("assignments/", api.PastAssignments.as_view(), name="judge_assignments"),
    path("assignments/<slug:handle>/", api.OneAssignment.as_view(), name="judge_assignment"),
    path("assignments/<slug:handle>/release/", api.Release.as_view(), name="judge_release"),
]
urlpatterns = [
    path("api/v1/studies/<slug:slug>/judging/", include(api_patterns)),
    path("studies/<slug:slug>/judge/", judge.judge, name="judge"),
    path("studies/<slug:slug>/judge/earlier/", judge.earlier, name="judge_earlier"),
    path("studies/<slug:slug>/judge/topics/", judge.topics, name="judge_topics"),
]
