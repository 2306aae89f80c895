"""Local copies of images that were given as addresses.

Only a command may ask for this, never a page or the API.
"""

import hashlib
import random
from collections import defaultdict
from pathlib import Path

from judging.db.changes import changing
from judging.jobs.summary import Summary, tracked
from judging.models import Study
from judging.photos.options import FetchOptions
from judging.photos.stored_images import delete_unused_images, images_changed, store_image
from scoring.errors import counted, quoted
from scoring.fetch.client import FetchError
from scoring.fetch.images import fetch_images
from scoring.read.images import DisplayImage, display_copy
from scoring.support.progress import Progress, silent

_NONE_REMOTE = "No photo of this study has its image at a web address."


def copy_remote_images(
    *,
    study: Study,
    options: FetchOptions,
    progress: Progress = silent,
) -> Summary:
    """Each copy is stored as it arrives, so that another run goes on where this one stopped."""
    remote = study.photos.exclude(image_url="")
    earlier = remote.exclude(image="").count()
    waiting: defaultdict[str, dict[int, str]] = defaultdict(dict)
    lacking = remote.filter(image="").order_by("pk")
    for pk, key, url in lacking.values_list("pk", "key", "image_url"):
        waiting[url][pk] = key
    copied = 0
    failures: list[dict[str, str]] = []
    # In a fixed order, the same few bad addresses could get their host given up on in every run.
    urls = random.sample(list(waiting), len(waiting))
    results = fetch_images(
        urls,
        _convert,
        megabytes=options.max_mb,
        seconds=options.timeout,
        per_second=options.per_second,
        allow_private=options.allow_private,
    )
    for url, result in tracked(results, "Fetching images", progress, len(waiting)):
        if isinstance(result, FetchError):
            failures += [
                {"photo_id": key, "url": url, "problem": str(result)}
                for key in waiting[url].values()
            ]
        else:
            copied += _store(study, list(waiting[url]), url, *result)
    failures.sort(key=lambda failure: failure["photo_id"])
    return Summary(
        f"{counted(copied, 'image')} copied, {len(failures):,} failed, {earlier:,} copied before.",
        notes=[] if waiting or earlier else [_NONE_REMOTE],
        problems=[
            f"photo {quoted(f['photo_id'])}, {quoted(f['url'], 200)}: {f['problem']}"
            for f in failures
        ],
        data={"copied": copied, "copied_before": earlier, "failed": failures},
    )


def _convert(path: Path) -> tuple[str, DisplayImage]:
    return hashlib.sha256(path.read_bytes()).hexdigest(), display_copy(path)


def _store(study: Study, photo_ids: list[int], url: str, digest: str, copy: DisplayImage) -> int:
    name = store_image(study, digest, copy)
    with changing(study) as current:
        # An import may have given a photo another image during the download.
        photos = current.photos.filter(pk__in=photo_ids, image_url=url, image="")
        changed = list(photos.values_list("pk", flat=True))
        photos.update(image=name, image_digest=digest)
        images_changed(current, changed)
    if not changed:
        delete_unused_images(study, [name])
    return len(changed)
