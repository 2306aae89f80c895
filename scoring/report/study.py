"""The report on a study: the comparison of its systems, and all that judgments add to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.core.measures import FLICKR, Measure, measure_forms, parse_measures
from scoring.core.selection import Selection, select
from scoring.core.study import StudyData
from scoring.errors import InputError, quoted
from scoring.report.budget import add_sampled_estimates
from scoring.report.cautions import study_warnings
from scoring.report.compare import compare_runs
from scoring.report.details import StudyDetails
from scoring.report.estimates import add_estimates
from scoring.report.labels import label_hits, present_labels, worst_and_best
from scoring.report.model import Report
from scoring.report.options import ComparisonOptions
from scoring.report.sampled import SampledScores
from scoring.report.scores import mean_bounds, per_photo, photo_bounds
from scoring.report.study_methods import study_method

#: Pairs of systems times measures. All pairs of 500 systems on the usual four measures fit.
MOST_COMPARISONS = 500_000


def human_measures(names: Sequence[str]) -> list[Measure]:
    """The measures to read off judgments; the Flickr paper's four where none is named."""
    measures = parse_measures(names or FLICKR)
    for measure in measures:
        if measure.percent:
            raise InputError(
                f"{quoted(measure.name)} is an exact-match measure, and a report gives those "
                f"apart. For judgments, use {measure_forms(percent=False)}."
            )
    return measures


def _check_size(systems: int, measures: int, options: ComparisonOptions | None) -> None:
    pairs = systems - 1 if options and options.baseline else systems * (systems - 1) // 2
    if pairs * measures > MOST_COMPARISONS:
        raise InputError(
            f"{systems:,} systems and {measures} measures make {pairs * measures:,} comparisons, "
            f"and the limit is {MOST_COMPARISONS:,}. Choose fewer, or name a baseline."
        )


def study_report(
    data: StudyData,
    *,
    split: str | None = None,
    topic: str | None = None,
    systems: Sequence[str] = (),
    unjudged: str = "skip",
    measures: Sequence[str] = (),
    options: ComparisonOptions | None = None,
) -> Report:
    """The report on the pooled systems or `systems`, over all photos or one split's and topic's."""
    chosen = human_measures(measures)
    selection = select(data, split=split, topic=topic, systems=systems)
    _check_size(len(selection.runs), len(chosen), options)
    photos = selection.averaged(unjudged)
    hits = label_hits(selection, photos, present_labels(selection), chosen)
    report = compare_runs(hits, chosen, options=options, curve_depth=data.depth)
    report.depth, report.provisional = data.depth, selection.provisional
    sampled = _look_ahead(report, selection, chosen)
    values = per_photo(hits, chosen)
    report.study = study = StudyDetails(selection, unjudged, chosen, values, sampled)
    report.warnings = study_warnings(report, study, selection, photos)
    report.methods = study_method(report, study, selection)
    return report


def _look_ahead(
    report: Report, selection: Selection, measures: Sequence[Measure]
) -> SampledScores | None:
    """Add what the grades to come can make of the scores, and what they are likely to."""
    worst, best = worst_and_best(selection, measures)
    report.set_bounds(mean_bounds(photo_bounds(worst, best, measures)))
    sample = selection.data.sample
    if sample and selection.sampled:
        sampled = SampledScores(selection, sample, worst, best)
        add_sampled_estimates(report, sampled, measures)
        return sampled
    if report.provisional or sample:
        add_estimates(report, selection, worst, best, measures)
        if not report.estimated and (selection.judged & ~selection.complete).any():
            _estimate_from_first_votes(report, selection, measures)
    return None


def _estimate_from_first_votes(
    report: Report, selection: Selection, measures: Sequence[Measure]
) -> None:
    """Until the second assessor starts, the best that can be said is what one would find."""
    data = selection.data
    single = replace(data.photos, overlaps=np.ones_like(data.photos.overlaps))
    once = Selection(replace(data, photos=single), selection.split, selection.topic, selection.runs)
    add_estimates(report, once, *worst_and_best(once, measures), measures)
    if report.estimates and report.estimated:
        report.estimates.first_votes_only = True
        report.estimates.set_bounds(report.bounds)
