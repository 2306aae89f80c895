"""Jobs in every state. A job is known by its path under the studies."""

from functools import partial

from tests.promises.recording import uploads

MORE_PHOTOS = uploads.photo_files(["101", "102", "103", "104"])
#: By kind: the API's route, the page, the uploads, and the options.
KINDS = {
    "photos": ("photos/", "photos/", MORE_PHOTOS, {}),
    # It differs from the study's run of that name, so its review asks for a confirmation.
    "runs": ("runs/", "runs/", uploads.run_files("gamma"), {"system": "alpha"}),
    "judgments": ("judgments/", "judging/import/", uploads.grade_files("imported-1"), {}),
    "pool": ("pool/", "pool/", {}, {}),
    "recommend": ("recommend/", "runs/baselines/", MORE_PHOTOS, {"strategies": "vote", "m": 3}),
    "tune": ("tune/", "runs/tune/", {}, {"strategies": "vote", "m": 3, "seed": 7}),
    "sample": ("sample/", "photos/sample/", MORE_PHOTOS, {"size": 3, "train": 1, "seed": 7}),
}


def starters(new, prefix, *, review):
    """A function that starts each kind by the API, and one that starts it from its page.

    The two store their options differently. Each has its own study, so their order does not matter.
    """
    found = []
    for kind, (route, page, files, options) in KINDS.items():
        study = new(f"{prefix}-{kind}-api").with_runs()
        # Without a review, what it would ask is agreed to beforehand.
        more = {"replace": True} if kind in ("runs", "sample") and not review else {}
        found.append(partial(study.start, route, files, review=review, **options, **more))
        study = new(f"{prefix}-{kind}-page").with_runs()
        found.append(partial(_start_from_page, study, page, files, options))
    return found


def _start_from_page(study, page, files, options):
    path = study.admin.submit(f"/studies/{study.slug}/{page}", files=files, **options)
    assert "/jobs/" in path, f"{page} started no job"
    return path.removeprefix("/studies/")


def in_review(new, admin):
    jobs = [start() for start in starters(new, "job-review", review=True)]
    for job in jobs:
        admin.wait_for(job, ["review"])
    return jobs


def ended(study):
    """Add a job that is done, one done after review, one that failed, and one discarded."""
    admin = study.admin
    study.with_runs()
    failing = study.start("runs/", {"bad.csv": b"photo_id,tag,rank\n001,sea,1st\n"})
    admin.wait_for(failing, ["failed"])
    for action, state in (("discard/", "discarded"), ("confirm/", "done")):
        job = study.start("pool/", review=True)
        admin.wait_for(job, ["review"])
        admin.api("POST", job + action, json={})
        admin.wait_for(job, [state])


def cut_off(new, admin):
    """Start a long job, and others that wait behind it. The server is to be killed at once."""
    starts = starters(new, "job-waiting", review=False)
    confirmed = new("job-waiting-confirmed").with_runs().start("pool/", review=True)
    admin.wait_for(confirmed, ["review"])
    dropped = new("ended-while-waiting").with_runs()

    corpus = [{"photo_id": n, "tags": ", ".join(uploads.TAGS)} for n in range(9)]
    grid = {"m": range(1, 11), "ks": range(1, 21), "kd": range(1, 21), "kr": range(1, 13)}
    study = new("job-running").with_runs()
    running = study.start("tune/", {"corpus.csv": uploads.table(corpus)}, store=True, **grid)
    admin.wait_for(running, ["running"])

    admin.api("POST", confirmed + "confirm/", json={})
    admin.api("POST", dropped.start("pool/") + "discard/")
    waiting = [confirmed, *(start() for start in starts)]
    assert {admin.api("GET", job)["state"] for job in waiting} == {"queued"}
    return running, waiting
