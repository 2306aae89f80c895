from django.urls import path

from judging.publication import api, pages
from judging.web.prefixes import API

urlpatterns = [
    path("import-study/", pages.start, name="import_study"),
    path("import-study/<slug:handle>/", pages.follow, name="study_import"),
    path("import-study/<slug:handle>/progress/", pages.progress, name="study_import_progress"),
    path(f"{API}imports/", api.Imports.as_view(), name="api_imports"),
    path(f"{API}imports/<slug:id>/", api.OneImport.as_view(), name="api_import"),
]
