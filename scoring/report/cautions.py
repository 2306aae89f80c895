"""What a study's report warns about.

People read these in a browser and in a terminal, so none tells them to use a flag or a button.
"""

from collections.abc import Iterator

import numpy as np

from scoring.core.recommendations import ranks_the_answers
from scoring.core.selection import Selection, size
from scoring.core.taglists import Flags
from scoring.errors import Alert, counted, quoted, some
from scoring.report.budget_words import budget_warnings, prediction_warnings
from scoring.report.compare import comparison_warnings
from scoring.report.details import StudyDetails
from scoring.report.methods import listed
from scoring.report.model import Report
from scoring.report.spellings import near_duplicates
from scoring.report.study_methods import recall_based, topic_names

NAMED_SYSTEMS = 4


def study_warnings(
    report: Report, study: StudyDetails, selection: Selection, averaged: Flags
) -> list[str]:
    if report.estimates and report.design:
        state = budget_warnings(report, report.estimates, report.design)
    else:
        state = _unjudged(report, study)
    return [
        *_estimates(report),
        *state,
        *_sources(study, selection),
        *prediction_warnings(study),
        *selection.warnings(),
        *map(Alert, _tuning(selection, averaged)),
        *_rankings(report, study, selection),
        *near_duplicates(selection),
        *comparison_warnings(report),
    ]


def _estimates(report: Report) -> Iterator[str]:
    if not (estimates := report.estimates) or not report.estimated:
        return
    if estimates.first_votes_only:
        yield Alert(
            "The estimates rest on first votes alone. The votes still to come can change any "
            "grade, and the intervals do not allow for that."
        )
    if missing := estimates.unsampled:
        photos = counted(sum(topic.total_photos for topic in missing), "photo")
        where = "on the sampled ones" if report.design else "there"
        yield Alert(
            f"Nothing is judged yet in {topic_names(missing, quoted)} ({photos}). The estimates "
            f"take those photos to be like the others, and the intervals allow any score {where}."
        )
    if estimates.assumes_random_imports:
        yield Alert(
            "The estimates assume that the photos with imported grades are a random sample. If "
            "they were picked in another way, the estimates can be wrong."
        )
    if estimates.unfinished_photos and report.provisional:
        text = (
            f"Grades are still missing on {counted(estimates.unfinished_photos, 'photo')} of the "
            "sample. The intervals allow any outcome for those grades."
        )
        wide = estimates.widest_bounds() >= report.options.detect
        yield Alert(text) if wide and not missing else text


def _unjudged(report: Report, study: StudyDetails) -> Iterator[str]:
    if report.provisional and report.photos and not report.estimated:
        yield Alert(
            "There is no estimate yet: it takes two photos on which every tag has a grade. "
            "Any scores so far may be far from the final ones."
        )
    total = counted(study.total_photos, "photo")
    means = "the plain means" if report.estimated else "the scores"
    if not report.photos:
        yield f"Provisional: none of the {total} is fully judged yet."
    elif report.photos < study.total_photos and report.estimated:
        yield (
            f"Provisional: {report.photos:,} of {total} need no more grades. Plain means over "
            "just those can be far off, so quote the estimates."
        )
    elif report.photos < study.total_photos:
        yield (
            f"Provisional: the scores cover the {report.photos:,} of {total} on which these "
            "systems' tags are all judged. Those are not a fair sample of the study."
        )
    elif study.judged_photos < study.total_photos:
        unfinished = study.total_photos - study.judged_photos
        yield (
            f"Provisional: in {means}, unjudged tags on {unfinished:,} of {total} "
            "count as not good."
        )
    elif report.provisional:
        yield f"Provisional: all {total} are judged, but some tags still wait for more assessors."
    elif report.shows_bounds and study.economy:
        yield Alert(
            "Economy judging skipped tags that cannot change MRR, S@1, S@5 or P@5. In other "
            "measures, and their tests, they count as not good: see the lowest and highest "
            "possible scores."
        )
    elif report.shows_bounds:
        yield Alert(
            "Other systems' tags in the pool still wait for grades. Each that is good can lower "
            "the measures that depend on recall: see the lowest and highest possible scores."
        )
    if names := recall_based(report):
        yield (
            f"For {listed(names)}, a photo's good tags are those in its pool. Good tags that no "
            "system proposed are unknown, so the figures hold only for this pool."
        )


def _sources(study: StudyDetails, selection: Selection) -> Iterator[str]:
    sources, grades = study.sources, counted(sum(study.votes.values()), "grade")
    if sources.simulated_photos:
        yield "The photos are simulated."
    if sources.simulated:
        yield Alert(f"Simulated, not given by people: {sources.simulated:,} of {grades}.")
    if sources.imported:
        yield f"Imported, so not known to be blind: {sources.imported:,} of {grades}."
    if sources.unblinded:
        yield f"Not blind: the role of {some(sources.unblinded, 10)} let them see the systems."
    if sources.excluded:
        yield f"The grades of {some(sources.excluded, 10)} are left out of the results."
    if unpooled := selection.data.tally.unpooled:
        yield (
            f"Not counted, since their tags are not pooled: {counted(unpooled, 'imported grade')}."
        )


def _tuning(selection: Selection, averaged: Flags) -> Iterator[str]:
    for run in selection.runs:
        if ranks_the_answers(run.provenance):
            yield (
                f"{quoted(run.system)} chose among the gold tags of all the photos, which "
                "flatters it in exact match."
            )
        if (split := run.provenance.get("tuned_on")) is None:
            continue
        photos = averaged if averaged.any() else selection.photos
        if seen := size(photos & selection.data.photos.splits.mask(split) if split else photos):
            where = f"the {quoted(split)} split" if split else "all photos"
            yield (
                f"{quoted(run.system)} was tuned on {where} and is scored here on "
                f"{counted(seen, 'training photo')}, which flatters it. Report on a split that it "
                "was not tuned on."
            )


def _rankings(report: Report, study: StudyDetails, selection: Selection) -> Iterator[str]:
    def named(photos: Flags) -> tuple[str, str]:
        return counted(size(photos), "photo"), some(selection.ids(photos))

    for run in selection.runs:
        if (missing := run.lacks & selection.photos).any():
            number, ids = named(missing)
            text = f"{quoted(run.system)} scores 0 on {number} that it lacks: {ids}."
            # Photos that no system has tags for lower all scores alike.
            yield Alert(text) if (missing & ~selection.empty).any() else text
        repeating = np.zeros_like(selection.photos)
        repeating[run.rankings.photos[run.rankings.repeats]] = True
        if (repeating := repeating & selection.photos).any():
            number, ids = named(repeating)
            yield (
                f"{quoted(run.system)} repeats a tag on {number}: {ids}. "
                "A repeat keeps its slot and earns nothing."
            )
    if selection.empty.any():
        number, ids = named(selection.empty)
        yield f"No system proposed a tag for {number}, where all score 0: {ids}."
    own = [(system, row.own_share or 0) for system, row in study.coverage.items()]
    own.sort(key=lambda entry: -entry[1])
    if own[0][1]:
        shares = [f"{quoted(system)} {share:.1%}" for system, share in own[:NAMED_SYSTEMS]]
        if len(own) > NAMED_SYSTEMS:
            shares.append(f"the others at most {own[NAMED_SYSTEMS][1]:.1%}")
        yield (
            "Repeating a photo's own tags is an easy win. The share of tags that do so is: "
            f"{', '.join(shares)}. A study can be set to drop a photo's own tags."
        )
    depth = selection.data.depth
    if beyond := [name for name in report.measures if int(name.partition("@")[2] or 0) > depth]:
        yield (
            f"Rankings are cut at the pool depth of {depth}, "
            f"so ranks below that count as empty in {listed(beyond)}."
        )
