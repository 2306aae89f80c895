"""The starts of the addresses that subjects add their own to."""

import re

STUDY = "studies/<slug:slug>/"
API = "api/v1/"
STUDY_API = API + STUDY

_FOR_ASSESSORS = re.compile(rf"/({API})?studies/[^/]+/(judge|judging|work)/")
_FOR_JOBS = re.compile(rf"/({API})?studies/[^/]+/jobs/")


def is_for_assessors(path: str) -> bool:
    """Whether it is the judging page, one of its routes, or a worker's page."""
    return bool(_FOR_ASSESSORS.match(path))


def is_for_jobs(path: str) -> bool:
    return bool(_FOR_JOBS.match(path))
