"""The report on a study: the comparison of its systems, and all that judgments add to it."""

from collections.abc import Sequence

from scoring.core.measures import FLICKR, Measure, parse_measures
from scoring.core.selection import select
from scoring.core.study import StudyData
from scoring.errors import InputError, quoted
from scoring.report import trust
from scoring.report.breakdown import class_of, groups, wrong_tags
from scoring.report.cautions import study_warnings
from scoring.report.compare import compare_runs
from scoring.report.details import StudyDetails
from scoring.report.exact_match import exact_match
from scoring.report.judged import hits_against
from scoring.report.model import Report
from scoring.report.options import ComparisonOptions
from scoring.report.scores import Curves, curves, per_photo
from scoring.report.study_methods import study_method
from scoring.stats.agreement import study_agreement


def human_measures(names: Sequence[str]) -> list[Measure]:
    """The measures to read off judgments; the Flickr paper's four where none is named."""
    measures = parse_measures(names or FLICKR)
    for measure in measures:
        if measure.percent:
            raise InputError(
                f"{quoted(measure.name)} is an exact-match measure, "
                "and a report gives those apart. For judgments, use MRR, MRR@k, S@k or P@k."
            )
    return measures


def study_report(
    data: StudyData,
    *,
    split: str | None = None,
    systems: Sequence[str] = (),
    unjudged: str = "skip",
    measures: Sequence[str] = (),
    options: ComparisonOptions | None = None,
) -> Report:
    """The report on the pooled systems, or on `systems`, over all photos or those of `split`."""
    chosen = human_measures(measures)
    selection = select(data, split=split, systems=systems)
    photos = selection.averaged(unjudged)
    hits = hits_against(selection.systems, photos, [photo.good for photo in photos])
    report = compare_runs(hits, chosen, options=options, curve_depth=data.depth)
    values = per_photo(hits, chosen)

    highest: Curves = {}
    if data.economy and photos:
        generous = [photo.good | trust.unasked_tags(photo) for photo in photos]
        highest = curves(hits_against(selection.systems, photos, generous), data.depth)
    votes, sources = trust.votes_and_sources(selection)

    report.depth = data.depth
    report.provisional = not all(photo.complete for photo in selection.photos)
    report.bounds = trust.bounds(selection, chosen)
    report.study = study = StudyDetails(
        study=data.name,
        split=selection.split,
        unjudged=unjudged,
        economy=data.economy,
        total_photos=len(selection.photos),
        judged_photos=sum(photo.judged for photo in selection.photos),
        grades=trust.pool_grades(selection),
        votes=votes,
        coverage=trust.coverage(selection),
        sources=sources,
        agreement=study_agreement(photo.photo for photo in selection.photos),
        by_class=groups(selection, photos, values, class_of),
        by_topic=groups(selection, photos, values, lambda photo: photo.topic),
        curves_highest=highest,
        wrong_tags=wrong_tags(selection),
        exact_match=exact_match(selection, photos, chosen),
        sensitivity=trust.sensitivity(selection, photos, chosen),
        reusability=trust.reusability(selection, photos, chosen),
    )
    report.warnings[:0] = study_warnings(report, study, selection, photos)
    report.methods = study_method(report, study, selection)
    return report
