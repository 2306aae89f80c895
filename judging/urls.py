from django.urls import URLPattern, URLResolver, include, path

from judging import admin
from judging.server.health import health

urlpatterns: list[URLPattern | URLResolver] = [
    # First, since every grade is looked up here. The API reference lists the rest in this order.
    path("", include("judging.assessing.urls")),
    path("", include("judging.studies.urls")),
    path("", include("judging.publication.urls")),
    path("", include("judging.photos.urls")),
    path("", include("judging.runs.urls")),
    path("", include("judging.systems.urls")),
    path("", include("judging.jobs.urls")),
    path("", include("judging.people.urls")),
    path("", include("judging.crowd.urls")),
    path("", include("judging.quality.urls")),
    path("", include("judging.results.urls")),
    path("", include("judging.web.api.urls")),
    path("health", health, name="health"),
    path("admin/", admin.site.urls),
]

handler400 = "judging.web.errors.bad_request"
handler403 = "judging.web.errors.forbidden"
handler404 = "judging.web.errors.not_found"
handler500 = "judging.web.errors.server_error"
