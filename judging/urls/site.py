from django.urls import path

from judging.views import images

urlpatterns = [
    path("images/<slug:handle>", images.image, name="image"),
]
