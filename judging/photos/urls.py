from django.urls import include, path

from judging.photos import api, pages
from judging.web.prefixes import STUDY, STUDY_API

study_pages = [
    path("photos/", pages.photo_list, name="photos"),
    path("photos/remove/", pages.remove, name="remove_photos"),
    path("photos/broken/", pages.broken_images, name="broken_images"),
    path("photos/sample/", pages.sample, name="sample"),
]

study_routes = [
    path("photos/", api.Photos.as_view(), name="api_photos"),
    path("photos/remove/", api.RemovePhotos.as_view(), name="api_remove_photos"),
    path("images/<slug:id>/", api.Image.as_view(), name="api_image"),
    path("broken-images/", api.BrokenImages.as_view(), name="api_broken_images"),
    path(
        "broken-images/dismiss/",
        api.DismissBrokenImages.as_view(),
        name="api_dismiss_broken_images",
    ),
    path("sample/", api.Sample.as_view(), name="api_sample"),
]

urlpatterns = [
    path("images/<slug:handle>", pages.image, name="image"),
    path(STUDY, include(study_pages)),
    path(STUDY_API, include(study_routes)),
]
