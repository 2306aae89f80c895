from django.urls import URLPattern, URLResolver, include, path

from judging import admin

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("judging.urls.site")),
    path("", include("judging.urls.accounts")),
    path("", include("judging.urls.judge")),
    path("", include("judging.urls.api")),
    path("admin/", admin.site.urls),
    path("studies/<slug:slug>/", include("judging.urls.study")),
    path("studies/<slug:slug>/", include("judging.urls.reports")),
    path("studies/<slug:slug>/", include("judging.urls.baselines")),
]

handler400 = "judging.web.errors.bad_request"
handler403 = "judging.web.errors.forbidden"
handler404 = "judging.web.errors.not_found"
handler500 = "judging.web.errors.server_error"
