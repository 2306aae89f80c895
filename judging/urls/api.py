from django.urls import include, path, re_path

from judging.jobs import api as jobs
from judging.people import api as people
from judging.people import token_pages as api_tokens
from judging.photos import api as photos
from judging.quality import judgments_api as judgments
from judging.quality import progress_api as progress
from judging.results import api as reports
from judging.results.exports import KINDS
from judging.runs import api as runs
from judging.studies import api as studies
from judging.systems import api as baselines
from judging.web.api import reference

of_a_study = [
    path("", studies.OneStudy.as_view(), name="api_study"),
    path("photos/", photos.Photos.as_view(), name="api_photos"),
    path("photos/remove/", photos.RemovePhotos.as_view(), name="api_remove_photos"),
    path("images/<slug:id>/", photos.Image.as_view(), name="api_image"),
    path("broken-images/", photos.BrokenImages.as_view(), name="api_broken_images"),
    path("broken-images/dismiss/", photos.DismissBrokenImages.as_view(), name="api_dismiss_broken_images"),
    path("runs/", runs.Runs.as_view(), name="api_runs"),
    path("runs/remove/", runs.RemoveRun.as_view(), name="api_remove_run"),
    path("pool/", runs.Pool.as_view(), name="api_pool"),
    path("recommend/", baselines.Recommend.as_view(), name="api_recommend"),
    path("tune/", baselines.Tune.as_view(), name="api_tune"),
    path("sample/", baselines.Sample.as_view(), name="api_sample"),
    path("jobs/", jobs.Jobs.as_view(), name="api_jobs"),
    path("jobs/<slug:id>/", jobs.OneJob.as_view(), name="api_job"),
    path("jobs/<slug:id>/confirm/", jobs.Confirm.as_view(), name="api_confirm_job"),
    path("jobs/<slug:id>/discard/", jobs.Discard.as_view(), name="api_discard_job"),
    path("members/", people.Members.as_view(), name="api_members"),
    path("members/<slug:id>/", people.OneMember.as_view(), name="api_member"),
    path("members/<slug:id>/link/", people.MemberLink.as_view(), name="api_link"),
    path("progress/", progress.StudyProgress.as_view(), name="api_progress"),
    path("topics/", progress.Topics.as_view(), name="api_topics"),
    path("assessors/", progress.Assessors.as_view(), name="api_assessors"),
    path("agreement/", progress.StudyAgreement.as_view(), name="api_agreement"),
    path("judgments/", judgments.Judgments.as_view(), name="api_judgments"),
    path("history/", judgments.History.as_view(), name="api_history"),
    path("disputes/", judgments.Disputes.as_view(), name="api_disputes"),
    path("adjudications/", judgments.Adjudicate.as_view(), name="api_adjudicate"),
    path("report/", reports.StudyReport.as_view(), name="api_report"),
    path("report/figure/", reports.Figure.as_view(), name="api_figure"),
    path("report/photos/", reports.ReportPhotos.as_view(), name="api_report_photos"),
    # Only the researchers' kinds, so that this route can never give the publication.
    re_path(rf"^exports/(?P<kind>{'|'.join(KINDS)})/$", reports.Export.as_view(), name="api_export"),
    path("exports/publication/", reports.Publication.as_view(), name="api_publication"),
]
urlpatterns = [
    path("account/tokens/", api_tokens.tokens, name="tokens"),
    path("account/tokens/<int:number>/revoke/", api_tokens.revoke, name="revoke_token"),
    path("api/v1/", reference.page, name="api_docs"),
    path("api/v1/schema/", reference.schema, name="api_schema"),
    path("api/v1/studies/", studies.Studies.as_view(), name="api_studies"),
    path("api/v1/studies/<slug:slug>/", include(of_a_study)),
]
