from django.urls import path

from judging.views import health, images

urlpatterns = [
    path("health", health.health, name="health"),
    path("images/<slug:handle>", images.image, name="image"),
]
