"""A study's photos: adding, listing and removing them, and reports of broken images."""

from django.contrib import messages
from django.core.files.storage import default_storage
from django.db.models import Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from judging.jobs.access import recent_jobs
from judging.models import Photo, Role
from judging.models.studies import HAS_NO_IMAGE
from judging.people.access import may_see_image, member_for, study_for
from judging.photos.forms import PhotosForm, SampleForm
from judging.photos.operations import SAMPLE
from judging.photos.removal import remove_photos
from judging.photos.stored_images import dismiss_broken_reports
from judging.queue.claims import broken_reports
from judging.web.pages import paged, posted_form, query_text, refusal_shown, study_page


def photo_list(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    form = posted_form(PhotosForm, request)
    if job := form.start(member):
        return redirect(job)
    photos = member.study.photos.defer("description").order_by("pk")
    imageless = photos.filter(HAS_NO_IMAGE).count()
    if search := query_text(request, "search"):
        photos = photos.filter(
            Q(key__icontains=search) | Q(title__icontains=search) | Q(topic__icontains=search)
        )
    return study_page(
        request,
        member,
        "photos/list",
        form=form,
        page=paged(request, photos, 48),
        search=search,
        imageless=imageless,
        jobs=recent_jobs(member, "photos", "sample"),
    )


@require_POST
def remove(request: HttpRequest, slug: str) -> HttpResponse:
    study = study_for(request.user, slug, Role.ADMIN)
    chosen = HAS_NO_IMAGE if "imageless" in request.POST else Q(handle__in=_handles(request))
    with refusal_shown(request):
        photos = study.photos.filter(chosen)
        summary = remove_photos(study=study, photos=photos, seen=request.POST.get("seen"))
        messages.success(request, summary.headline)
        for warning in summary.warnings:
            messages.warning(request, warning)
    return redirect("waiting" if "waiting" in request.POST else "photos", slug)


def broken_images(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, Role.ADMIN)
    if request.method == "POST":
        dismiss_broken_reports(
            study=member.study, photos=member.study.photos.filter(handle__in=_handles(request))
        )
        messages.success(request, "The photo will be offered again.")
        return redirect("broken_images", slug)
    return study_page(
        request, member, "photos/broken", page=paged(request, broken_reports(member.study))
    )


def _handles(request: HttpRequest) -> list[str]:
    return [handle for handle in request.POST.getlist("photo") if handle.isalnum()]


@require_safe
def image(request: HttpRequest, handle: str) -> FileResponse:
    photo = get_object_or_404(
        Photo.objects.exclude(image="").select_related("study"), handle=handle
    )
    member = member_for(request.user, photo.study.slug, None)
    if not may_see_image(member, photo):
        raise Http404
    try:
        response = FileResponse(default_storage.open(photo.image), filename="photo.jpg")
    except FileNotFoundError:
        raise Http404 from None
    # The handle changes with the image.
    response["Cache-Control"] = "private, max-age=31536000, immutable"
    return response


@require_http_methods(["GET", "HEAD", "POST"])
def sample(request: HttpRequest, slug: str) -> HttpResponse:
    member = member_for(request.user, slug, SAMPLE.role)
    form = posted_form(SampleForm, request)
    if job := form.start(member):
        return redirect(job)
    return study_page(
        request, member, "photos/sample", form=form, jobs=recent_jobs(member, "sample")
    )
