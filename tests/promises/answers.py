"""What a server says about the stored studies, and how that differs from a record."""

import csv
import gzip
import hashlib
import io
import json
import math
import zipfile

from tests.promises.client import STUDIES, path_of

STORED = ["", "photos/", "runs/", "members/", "judgments/", "history/", "broken-images/", "jobs/"]
DERIVED = [
    "progress/",
    "topics/",
    "assessors/",
    "agreement/",
    "disputes/",
    "disputes/?settled=true",
    "report/",
    "report/photos/",
    "exports/qrels/",
    "exports/qrels/?graded=true",
    "exports/runs/",
    "exports/judgments/",
    "exports/pool/",
]
MORE = {
    "finished": ["exports/publication/", "report/?split=test", "report/?test=randomization"],
    "disputed": ["exports/publication/"],
    "partly-judged": ["report/?unjudged=not-good", "exports/qrels/?unjudged=skip"],
}
#: The first release's figures for these contradict each other, so they may be corrected. The
#: grades themselves may not change.
ONLY = {"economy-overlap": [], "never-pooled": ["progress/", "exports/qrels/", "exports/pool/"]}
#: Sentences may be reworded, and a pace depends on the clock.
FREE_KEYS = {"warnings", "methods", "advice", "note", "grades_per_hour", "seconds_left"}
#: How far a job had come says nothing once it has ended.
JOB_PROGRESS = {"stage", "done", "total"}


def read_studies(client):
    """By study and route. A study that holds an unfinished job is left to `finish_jobs`."""
    slugs = [study["slug"] for study in client.listed("")]
    return {slug: _study(client, slug) for slug in slugs if not slug.startswith("job-")}


def _study(client, slug):
    derived = [] if slug.startswith("ended-") else ONLY.get(slug, DERIVED)
    answers = {}
    for route in [*STORED, *derived, *MORE.get(slug, [])]:
        answers[route] = _answer(client, f"{slug}/{route}")
    answers["jobs/"] = [_ended_job(client, slug, job["id"]) for job in answers["jobs/"]["results"]]
    for photo in answers["photos/"]["results"]:
        if photo["image"]:
            image = client.call("GET", photo["image"]).content
            answers[f"image of {photo['photo_id']}"] = hashlib.sha256(image).hexdigest()
    return answers


def _ended_job(client, slug, handle):
    job = client.api("GET", f"{slug}/jobs/{handle}/")
    job["url"] = path_of(job["url"])
    return {key: value for key, value in job.items() if key not in JOB_PROGRESS}


def _answer(client, path):
    if path.endswith(("/judgments/", "/history/")) and "/exports/" not in path:
        return client.listed(path)
    response = client.request("GET", STUDIES + path)
    if not response.ok:
        return {"status": response.status_code}
    media_type = response.headers["Content-Type"]
    if "zip" in media_type:
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            prose = ("README.txt", "methods.txt", "report.html")
            names = [name for name in archive.namelist() if name not in prose]
            return {name: _parsed(archive.read(name).decode(), name) for name in names}
    return _parsed(response.content.decode().replace(client.origin, ""), media_type)


def _parsed(text, kind):
    if "json" in kind and not kind.endswith(".jsonl"):
        return json.loads(text, object_hook=_without_free_keys)
    if "csv" in kind:
        return list(csv.DictReader(io.StringIO(text)))
    return text.splitlines()


def _without_free_keys(found):
    return {key: value for key, value in found.items() if key not in FREE_KEYS}


def finish_jobs(client, jobs):
    """Wait for these jobs, confirm those in review, and return how each ended and what it left."""
    for job in jobs:
        found = client.wait_for(job)
        if found["state"] == "review":
            confirmed = list(found["summary"]["confirmations"])
            client.api("POST", job + "confirm/", json={"confirmed": confirmed})
    outcomes = {}
    for job in jobs:
        found, slug = client.wait_for(job), job.partition("/")[0]
        outcomes[slug] = {
            "state": found["state"],
            "data": found["summary"] and found["summary"]["data"],
            "photos": [(p["photo_id"], p["split"]) for p in client.listed(f"{slug}/photos/")],
            "runs": [(run["system"], run["pooled"]) for run in client.listed(f"{slug}/runs/")],
            "grades": len(client.listed(f"{slug}/judgments/")),
        }
    return json.loads(json.dumps(outcomes), object_hook=_without_free_keys)


def write_answers(path, answers):
    text = json.dumps(answers, indent=1, ensure_ascii=False)
    path.write_bytes(gzip.compress(text.encode(), mtime=0))


def read_answers(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def corrected(recorded):
    """The record without the figures of a report that a release got wrong.

    Those are t intervals of measures that are 0 or 1, intervals of width 0, and the photos needed
    of an unfinished study. The tests of reports hold today's to independent answers.
    """
    if isinstance(recorded, list):
        return list(map(corrected, recorded))
    if not isinstance(recorded, dict):
        return recorded
    found = {key: corrected(value) for key, value in recorded.items()}
    if {"intervals", "comparisons", "provisional"} <= found.keys():
        for row in found["intervals"].values():
            for name, interval in list(row.items()):
                if interval and (name.startswith("S@") or interval[1] - interval[0] < 1e-12):
                    del row[name]
        for pair in found["comparisons"]:
            if pair["interval"] == [0, 0]:
                del pair["interval"]
            if found["provisional"]:
                del pair["photos_needed"]
    return found


def differences(recorded, today, place=""):
    """Objects may gain keys, and fractions may differ by rounding. Nothing else may change."""
    if isinstance(recorded, dict) and isinstance(today, dict):
        found = [f"{place} > {key}: gone" for key in recorded if key not in today]
        for key in recorded:
            if key in today:
                found += differences(recorded[key], today[key], f"{place} > {key}")
        return found
    if isinstance(recorded, list) and isinstance(today, list):
        if len(recorded) != len(today):
            return [f"{place}: had {len(recorded)} items, and has {len(today)}"]
        found = []
        for index, pair in enumerate(zip(recorded, today, strict=True)):
            found += differences(*pair, f"{place}[{index}]")
        return found
    if isinstance(recorded, float) and isinstance(today, float):
        same = math.isclose(recorded, today, rel_tol=1e-9, abs_tol=1e-12)
    else:
        same = recorded == today
    return [] if same else [f"{place}: was {recorded!r:.200}, and is {today!r:.200}"]
