"""Building the pool, and what it will cost."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from judging.db.bulk import as_json, batches, insert
from judging.db.changes import later, refresh_whole, revising, step, steps
from judging.jobs.summary import Summary
from judging.models import PhotoPool, Ranking, Study
from judging.models.studies import has_image
from judging.queue import sample, workload
from judging.queue.overlap import spread_overlap
from judging.queue.snapshot import ranking_cutter
from judging.queue.votes import load_votes
from scoring.budget.forecast import Forecast, catching_up
from scoring.core.pooling import pool_tags
from scoring.core.tags import normalizer, spelling_warning
from scoring.core.votes import PhotoVotes
from scoring.errors import InputError, counted
from scoring.support.progress import Progress, silent


@dataclass(slots=True, kw_only=True)
class _NewPool(PhotoVotes):
    """One photo as pooling would leave it."""

    #: By run.
    rankings: dict[int, list[str]]
    own_tags: set[str]
    has_image: bool
    tags_before: set[str]
    rankings_before: list[list[str]]


@dataclass
class _Cost:
    counts: Counter[str] = field(default_factory=Counter)
    #: By run: "tags", "unique" (proposed by no other run) and "own" (among the photo's own tags).
    runs: defaultdict[int, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    spellings: set[str] = field(default_factory=set)

    def add(self, photo: _NewPool) -> None:
        pool = set(photo.pool)
        judged = set(filter(photo.is_judged, pool))
        first_round = PhotoVotes().asked_tags(photo.rankings.values(), economy=True)
        self.counts.update(
            study_photos=1,
            photos=1 if pool else 0,
            pooled=len(pool),
            added=len(pool - photo.tags_before),
            dropped=len(photo.tags_before - pool),
            judged=len(judged),
            own=len(pool & photo.own_tags),
            imageless=0 if photo.has_image else len(pool - judged),
            head=len(first_round - judged),
        )
        self.spellings |= pool
        seen: set[str] = set()
        shared: set[str] = set()
        for ranking in photo.rankings.values():
            shared.update(seen.intersection(ranking))
            seen.update(ranking)
        for run_id, ranking in photo.rankings.items():
            tags, counts = set(ranking), self.runs[run_id]
            counts["tags"] += len(tags)
            counts["unique"] += len(tags - shared)
            counts["own"] += len(tags & photo.own_tags)

    def forecast(self, study: Study) -> Forecast:
        grades = _grades_for(study, self.counts["pooled"] - self.counts["judged"])
        return Forecast(study.budget or 0, self.counts["photos"], grades)


def _grades_for(study: Study, tags: int) -> int:
    return round(tags * (1 + (study.overlap - 1) * study.overlap_share / 100))


def build_pool(*, study: Study, dry_run: bool = False, progress: Progress = silent) -> Summary:
    """Make the pool the union of every run's top tags.

    Tags that are already judged are not asked for again.
    """
    refresh_whole(study)
    systems: dict[int, str] = dict(study.runs.order_by("pk").values_list("pk", "system"))
    if not systems and not study.pools.exists():
        raise InputError("The study has no runs, so there is nothing to pool. Import runs first.")
    cost = _Cost()
    changes = _changed_pools(study, cost, progress)
    starts_sample = bool(study.budget) and not sample.is_fixed(study)

    def check_budget() -> None:
        if starts_sample:
            cost.forecast(study).require_enough()

    if dry_run:
        for _ in changes:
            pass
        check_budget()
    else:
        with revising(study, steps(store_pools, changes, workload.BATCH), progress) as current:
            check_budget()
            later(current, [step(_open_pools)])
            current.runs.update(pooled=True)
            current.pool_outdated = False
        sample.advance(study, progress)
    summary = _summary(study, systems, cost, dry_run)
    if study.budget:
        _describe_budget(study, cost, summary, starts_sample=starts_sample, dry_run=dry_run)
    return summary


def store_pools(study: Study, pools: Iterable[Sequence[Any]]) -> None:
    """Each is a photo's number, tags, rankings and retired tags, and its position and overlap.

    A photo that has a pool keeps the last two, and stays in the queue. All are left stale.
    """
    stale = workload.STALE
    rows = (
        (pk, *map(as_json, lists), position, overlap, study.pk, *stale.values())
        for pk, *lists, position, overlap in pools
    )
    columns = ["photo_id", "tags", "rankings", "retired", "position", "overlap", "study_id", *stale]
    keep = ["position", "overlap", *stale.keys() - {"stale"}]
    insert(PhotoPool, columns, rows, key=["photo_id"], keep=keep)


def _open_pools(study: Study) -> None:
    """New photos are offered only once their overlap is known."""
    if study.budget and not sample.is_fixed(study):
        sample.start_later(study)
        return
    if study.budget:
        sample.set_drawing(study, Study.Drawing.DUE)
    spread_overlap(study)
    later(study, [step(workload.refresh_stale_later)])


def _changed_pools(study: Study, cost: _Cost, progress: Progress) -> Iterator[tuple[object, ...]]:
    """For `store_pools`, each pool that changes. Every photo is added to `cost`."""
    photo_ids = list(study.photos.order_by("pk").values_list("pk", flat=True))
    overlap = study.overlap
    for batch in batches(photo_ids, 900):
        for pk, photo in _new_pools(study, batch).items():
            cost.add(photo)
            anonymous = sorted(ranking for ranking in photo.rankings.values() if ranking)
            if anonymous != photo.rankings_before:
                position = secrets.randbits(52)
                yield pk, photo.pool, anonymous, photo.retired, position, overlap
        progress("Pooling", cost.counts["study_photos"], len(photo_ids))


def _new_pools(study: Study, photo_ids: list[int]) -> dict[int, _NewPool]:
    cut, normalize = ranking_cutter(study), normalizer(study.normalize)
    submitted: defaultdict[int, dict[int, list[str]]] = defaultdict(dict)
    stored = Ranking.objects.filter(photo__in=photo_ids).values_list("photo", "run", "tags")
    for pk, run_id, ranking in stored:
        submitted[pk][run_id] = ranking
    pools = {}
    photos = study.photos.filter(pk__in=photo_ids).order_by("pk")
    columns = ("pk", "tags", "image", "image_url", "pool__tags", "pool__rankings", "pool__retired")
    for pk, tags, image, image_url, old_tags, old_rankings, retired in photos.values_list(*columns):
        own, before = set(map(normalize, tags)), set(old_tags or ())
        rankings = {run_id: cut(ranking, own) for run_id, ranking in submitted[pk].items()}
        pool = pool_tags(rankings.values())
        pools[pk] = _NewPool(
            pool=pool,
            retired=sorted(before.union(retired or ()).difference(pool)),
            rankings=rankings,
            own_tags=own,
            has_image=has_image(image, image_url),
            tags_before=before,
            rankings_before=old_rankings or [],
        )
    load_votes(pools)
    return pools


def _summary(study: Study, systems: dict[int, str], cost: _Cost, dry_run: bool) -> Summary:
    n = cost.counts
    to_judge = n["pooled"] - n["judged"]
    summary = Summary(
        f"The pool {'would hold' if dry_run else 'holds'} {counted(n['pooled'], 'tag')} on "
        f"{counted(n['photos'], 'photo')}: {n['added']:,} added, {n['judged']:,} judged, "
        f"{to_judge:,} to judge.",
        notes=[f"Pooled tags that only repeat the photo’s own: {n['own']:,}."],
        table=[["System", "Tags", "Proposed by no other", "Repeat own tags"]],
        data={name: n[name] for name in ("photos", "pooled", "added", "judged", "study_photos")},
    )
    summary.data.update(to_judge=to_judge, own_tags=n["own"], depth=study.depth, systems={})
    for run_id, system in systems.items():
        tags, unique, own = (cost.runs[run_id][name] for name in ("tags", "unique", "own"))
        parts = [f"{part:,} ({part / (tags or 1):.0%})" for part in (unique, own)]
        summary.table.append([system, f"{tags:,}", *parts])
        summary.data["systems"][system] = {"tags": tags, "unique": unique, "own_tags": own}
    if study.overlap > 1 and to_judge:
        percent = study.overlap_share
        share = "each photo" if percent == 100 else f"{percent}% of the photos"
        grades = _grades_for(study, to_judge)
        summary.notes.append(
            f"With {study.overlap} assessors for {share}, the unjudged tags take {grades:,} grades."
        )
    if study.economy:
        summary.notes.append(
            f"Economy judging starts with the {n['head']:,} unjudged tags that are in some top 5."
        )
    if n["dropped"]:
        summary.notes.append(
            f"No run proposes {counted(n['dropped'], 'earlier tag')} any more. "
            "Their judgments stay."
        )
    if empty := n["study_photos"] - n["photos"]:
        summary.warnings.append(
            f"No run proposes a tag for {counted(empty, 'photo')}. Every system scores 0 there."
        )
    if n["imageless"]:
        summary.warnings.append(
            f"Assessors cannot be asked for {counted(n['imageless'], 'tag')} on "
            "photos without an image."
        )
    if not study.normalize and (warning := spelling_warning(cost.spellings)):
        summary.warnings.append(warning)
    return summary


def _describe_budget(
    study: Study, cost: _Cost, summary: Summary, *, starts_sample: bool, dry_run: bool
) -> None:
    summary.headline += f" The budget is {counted(study.budget or 0, 'grade')}."
    if starts_sample:
        found = cost.forecast(study)
        summary.notes.insert(0, found.sentence())
        figures = {name: getattr(found, name) for name in ("photos", "hours", "margin", "least")}
        summary.data["budget"] = {"grades": study.budget, **figures}
    elif cost.counts["added"]:
        reached = study.pools.filter(judged__gt=0).count() / cost.counts["photos"]
        enough = study.grades_drawn + catching_up(
            _grades_for(study, cost.counts["added"]) * reached
        )
        if enough > (study.budget or 0):
            summary.warnings.append(
                "The budget is too small to draw the added tags on the photos that it has reached. "
                f"After pooling, raise it to about {enough:,}. Until then, the figures that need "
                "those tags have very wide intervals, or no estimate."
            )
    if study.will_draw_more and not dry_run:
        summary.notes.append(
            f"So far it asks for {counted(study.grades_drawn, 'grade')}. Once those are given, "
            "it draws the rest by itself."
        )
