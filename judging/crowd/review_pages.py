"""The admin's pages for workers: all of them, one of them, and the pay sheet."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.crowd.pay import approvals, by_place, pay_sheet_download
from judging.crowd.review import review_worker, review_workers
from judging.crowd.workers import erase_worker, leave_out
from judging.models import Role, Study, Worker
from judging.people.access import member_for
from judging.results.downloads import attachment
from judging.web.pages import paged, study_page
from scoring.core.crowd import CheckKind
from scoring.core.grades import Grade

WORKERS_A_PAGE = 200


def _worker(study: Study, handle: str) -> Worker:
    workers = study.workers.select_related("member")
    return get_object_or_404(workers, member__handle=handle.replace("\0", ""))


def _act(request: HttpRequest, worker: Worker) -> None:
    """Messages name the member and never the id, since they are kept in a cookie."""
    action, name = request.POST.get("action"), worker.member.name
    if action == "exclude":
        leave_out(worker=worker)
        messages.success(request, f"{name} is left out. Others will be asked for those tags.")
    elif action == "include":
        leave_out(worker=worker, excluded=False)
        messages.success(request, f"The grades of {name} count again.")
    elif action in ("erase", "delete"):
        erase_worker(worker=worker, delete_grades=action == "delete")
        grades = "deleted" if action == "delete" else "kept"
        messages.success(request, f"The id of {name} is erased, and their grades are {grades}.")


@never_cache
def workers(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study = member.study
    if request.method == "POST" and "worker" in request.POST:
        _act(request, _worker(study, request.POST["worker"]))
        return redirect(request.get_full_path())
    calls = list(study.calls.order_by("number"))
    chosen = next((c for c in calls if str(c.number) == request.GET.get("call")), None)
    reviews = review_workers(study)
    rows = sorted(
        by_place(reviews, chosen.number if chosen else None), key=lambda row: not row[0].reasons
    )
    return study_page(
        request,
        member,
        "crowd/workers",
        page=paged(request, rows, WORKERS_A_PAGE),
        flagged=sum(bool(each.reasons) for each, _ in rows),
        calls=calls,
        chosen=chosen,
        approvals=[
            (call, approvals(by_place(reviews, call.number)))
            for call in ([chosen] if chosen else calls)
        ],
        check_kinds=[CheckKind(kind).words for kind in study.check_kinds],
    )


@never_cache
def one_worker(request: HttpRequest, slug: str, handle: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    study, worker = member.study, _worker(member.study, handle)
    if request.method == "POST":
        _act(request, worker)
        return redirect(request.path)
    review = review_worker(worker)
    photos = study.photos.in_bulk([each.photo_id for each in review.missed])
    missed = [
        (photos.get(photo_id), tag, Grade(check.grade).label, check)
        for photo_id, tag, check in review.missed
    ]
    context = {"review": review, "worker": review.worker, "missed": missed}
    return study_page(request, member, "crowd/worker", **context)


@require_safe
def pay_sheet_file(request: HttpRequest, slug: str) -> HttpResponseBase:
    return attachment(pay_sheet_download(member_for(request.user, slug, Role.ADMIN).study))
