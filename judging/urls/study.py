from django.urls import path

from judging.jobs import pages as jobs
from judging.people import pages as people
from judging.photos import pages as photos
from judging.quality import pages as adjudication
from judging.quality import pages as dashboard
from judging.runs import pages as runs
from judging.studies import pages as study

urlpatterns = [
    path("", study.overview, name="study"),
    path("settings/", study.settings, name="settings"),
    path("photos/", photos.photo_list, name="photos"),
    path("photos/remove/", photos.remove, name="remove_photos"),
    path("photos/broken/", photos.broken_images, name="broken_images"),
    path("runs/", runs.run_list, name="runs"),
    path("runs/<int:pk>/remove/", runs.remove, name="remove_run"),
    path("pool/", runs.pool, name="pool"),
    path("people/", people.member_list, name="people"),
    path("people/<slug:handle>/", people.person, name="person"),
    path("judging/", dashboard.dashboard, name="dashboard"),
    path("judging/import/", dashboard.import_judgments, name="judgments"),
    path("judging/history/", dashboard.history, name="history"),
    path("judging/disputes/", adjudication.queue, name="adjudication"),
    path("jobs/<slug:handle>/", jobs.job_page, name="job"),
    path("jobs/<slug:handle>/progress/", jobs.job_progress, name="job_progress"),
]
