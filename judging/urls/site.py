from django.urls import path

from judging.photos import pages as images
from judging.server import health
from judging.studies import pages as deletion

urlpatterns = [
    path("health", health.health, name="health"),
    path("images/<slug:handle>", images.image, name="image"),
    path("studies/<slug:slug>/delete/", deletion.delete, name="delete_study"),
]
