from django.urls import include, path

from judging.studies import api, pages
from judging.web.prefixes import API, STUDY, STUDY_API

study_pages = [
    path("", pages.overview, name="study"),
    path("settings/", pages.settings, name="settings"),
    path("delete/", pages.delete, name="delete_study"),
]

study_routes = [
    path("", api.OneStudy.as_view(), name="api_study"),
]

urlpatterns = [
    path("", pages.home, name="home"),
    path("new-study/", pages.new_study, name="new_study"),
    path(f"{API}studies/", api.Studies.as_view(), name="api_studies"),
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
