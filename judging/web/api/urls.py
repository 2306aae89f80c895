from django.urls import path

from judging.web.api import reference
from judging.web.prefixes import API

urlpatterns = [
    path(API, reference.page, name="api_docs"),
    path(f"{API}schema/", reference.schema, name="api_schema"),
]
