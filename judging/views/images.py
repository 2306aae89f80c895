"""Display copies, for those who may see them."""

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from judging.models import Photo, Role
from judging.people.access import member_for


@require_safe
def image(request: HttpRequest, handle: str) -> FileResponse:
    photo = get_object_or_404(Photo.objects.exclude(image="").select_related("study"), handle=handle)
    member = member_for(request.user, photo.study.slug, None)
    if not member.may(Role.RESEARCHER) and not photo.assignments.filter(member=member).exists():
        raise Http404
    try:
        response = FileResponse(default_storage.open(photo.image), filename="photo.jpg")
    except FileNotFoundError:
        raise Http404 from None
    # The handle changes with the image.
    response["Cache-Control"] = "private, max-age=31536000, immutable"
    return response
