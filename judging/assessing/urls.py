from django.urls import include, path

from judging.assessing import api, pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("judge/", pages.judge, name="judge"),
    path("judge/earlier/", pages.earlier, name="judge_earlier"),
    path("judge/topics/", pages.topics, name="judge_topics"),
]

study_routes = [
    path("judging/next/", api.NextPhoto.as_view(), name="judge_next"),
    path("judging/grades/", api.Grades.as_view(), name="judge_grades"),
    path("judging/assignments/", api.PastAssignments.as_view(), name="judge_assignments"),
    path(
        "judging/assignments/<slug:handle>/", api.OneAssignment.as_view(), name="judge_assignment"
    ),
    path("judging/assignments/<slug:handle>/release/", api.Release.as_view(), name="judge_release"),
]

urlpatterns = [
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
