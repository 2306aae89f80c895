"""What the report of a study with a budget says of it: warnings, and the methods."""

from collections.abc import Iterator

from scoring.budget.estimator import LEAST_PHOTOS, is_estimable
from scoring.budget.forecast import catching_up
from scoring.core.measures import parse_measure
from scoring.errors import Alert, counted, quoted, some
from scoring.report.details import StudyDetails
from scoring.report.methods import listed
from scoring.report.model import Design, Estimates, Report


def budget_warnings(report: Report, estimates: Estimates, design: Design) -> Iterator[str]:
    yield (
        "The study has a budget, so only a sample of its tags is judged. Quote the estimates: "
        "plain means and counts of grades are not a fair sample."
    )
    if not estimates.photos:
        yield Alert(
            f"There is no estimate yet: it takes {LEAST_PHOTOS} photos whose drawn tags have all "
            "their grades."
        )
    elif report.provisional:
        yield "Provisional: the budget is not spent yet, so the intervals will still narrow."
    if design.overdue_tags and not report.provisional:
        votes = max(1, design.asked / max(1, design.drawn_tags))
        enough = design.budget + catching_up(design.overdue_tags * votes)
        yield Alert(
            f"The budget does not reach {counted(design.overdue_tags, 'tag')} that came into the "
            "pool after the draw. The figures that need them are missing, or have intervals that "
            f"allow any grade for them. Raise the budget to about {enough:,}."
        )
    if names := [name for name in report.measures if not is_estimable(parse_measure(name))]:
        yield Alert(
            f"{listed(names)} cannot be estimated from a sample of tags. Only the lowest and "
            "highest possible scores are given."
        )


def prediction_warnings(study: StudyDetails) -> Iterator[str]:
    for model, check in study.predictions.items():
        if favoured := [name for name, row in check.systems.items() if row.favoured]:
            yield (
                f"The predictions of {quoted(model)} overrate the tags of {some(favoured, 10)}. "
                "They are model-labelled and never count as grades, so the scores are not biased."
            )


def budget_method(estimates: Estimates, design: Design, study: StudyDetails) -> list[str]:
    sentences = [
        f"We judged a sample of the pool, within a budget of {counted(design.budget, 'grade')}. "
        f"Photos were taken in a random order (seed {design.seed}), and each of their tags was "
        "drawn independently, with a known chance that was higher where its grade was hard to "
        f"predict and mattered more. This drew {counted(design.drawn_tags, 'tag')}."
    ]
    if design.known_tags:
        sentences.append(
            f"Another {design.known_tags:,} had been judged beforehand, and needed no prediction."
        )
    helped = ""
    if models := list(study.predictions):
        helped = f", helped by model-labelled predictions ({listed(models)}) that gave no grade"
    if estimates.photos:
        sentences.append(
            "A cross-fitted logistic regression on the systems’ ranks predicted every grade"
            f"{helped}. We estimated the scores of the fully judged study by correcting its "
            f"predictions with {counted(estimates.grades, 'grade')} on "
            f"{counted(estimates.photos, 'photo')}, each weighted by the inverse of its chance."
        )
    return sentences
