"""What setting, raising or removing a budget does to a study, and which changes it forbids."""

import secrets

from judging.models import Study
from judging.queue import sample, workload
from scoring.errors import InputError, counted

_FROZEN = {
    "seed": "The seed",
    "overlap": "The number of assessors per photo",
    "overlap_share": "The share of photos with several assessors",
}


def check_budget(study: Study) -> None:
    """Of a study that is about to be saved. One with a budget gets a seed, if it has none."""
    if study.budget and study.economy:
        raise InputError(
            "A study cannot have both a budget and economy judging, since each chooses the tags "
            "to ask for. Keep one of them; a budget saves more grades."
        )
    if study.budget and study.seed is None:
        study.seed = secrets.randbelow(10**6)


def protect_sample(before: Study, after: Study, changed: set[str]) -> bool:
    """Refuse what would make the estimates invalid, or ask for more than the budget.

    Returns whether the sample has to start anew.
    """
    if before.budget and not after.budget and sample.is_fixed(before):
        whole = before.grades_drawn + sample.forecast(before).whole_pool
        raise InputError(
            "The budget cannot be removed: judging of its sample has begun. To judge the whole "
            f"pool, raise it to {whole:,}."
        )
    if not after.budget or changed.isdisjoint({"budget", *_FROZEN}):
        return False
    if not sample.is_fixed(before):
        if not after.pool_outdated:
            sample.forecast(after).require_enough()
        after.grades_drawn = 0
        return True
    for name in sorted(changed & _FROZEN.keys()):
        raise InputError(f"{_FROZEN[name]} cannot change: judging of the sample has begun.")
    if after.budget < before.grades_drawn:
        raise InputError(
            f"The study has already asked for {counted(before.grades_drawn, 'grade')}, so the "
            "budget cannot go below that. To stop early, close the study."
        )
    return False


def follow_budget(study: Study, changed: set[str], *, starts_anew: bool) -> None:
    """Once the settings are saved. Needs `changing`."""
    if starts_anew and study.pools.exists():
        sample.start_later(study)
    elif "budget" in changed and not study.budget:
        sample.set_drawing(study, Study.Drawing.NONE, 0)
        workload.refresh_later(study, study.pools.all())
    elif "budget" in changed and study.drawing:
        sample.set_drawing(study, Study.Drawing.DUE)


def budget_news(study: Study) -> str:
    """What a budget that has just been set or raised buys."""
    if not sample.is_fixed(study):
        return sample.forecast(study).sentence()
    return f"The study now asks for {counted(study.grades_drawn, 'grade')} in all."
