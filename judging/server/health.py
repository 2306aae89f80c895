"""For monitors and load balancers."""

import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.db.outages import DATABASE_DOWN, DISK_FULL
from judging.models import Study

MIN_FREE_BYTES = 2**20


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        Study.objects.exists()
    except Error:
        return _unavailable(DATABASE_DOWN)
    if shutil.disk_usage(settings.DATA_DIR).free < MIN_FREE_BYTES:
        return _unavailable(DISK_FULL)
    return JsonResponse({"status": "ok"})


def _unavailable(cause: str) -> JsonResponse:
    return JsonResponse({"status": "unavailable", "detail": f"{cause}."}, status=503)
