"""The methods paragraph of a study. It names no assessor."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from scoring.core.measures import Reads, parse_measure
from scoring.core.selection import Selection, size
from scoring.core.study import StudyRun
from scoring.core.taglists import Flags
from scoring.errors import counted
from scoring.report.budget_words import budget_method
from scoring.report.details import StudyDetails
from scoring.report.methods import listed, statistics_method
from scoring.report.model import Estimates, Report, SampledTopic

NAMED_TOPICS = 5
_FIELDS = {"tags": "own tags", "owner": "owner’s name", "page_url": "a link to its page"}
_PARAMETER_ORDER = {"m": 0, "ks": 1, "kd": 2, "kr": 3}
_NORMALIZED = {
    "": "Tags were matched as exact strings.",
    "hashtag": "Tags were matched after dropping a leading # and folding case.",
    "flickr": "Tags were matched after lower-casing and keeping only letters and digits.",
}


def study_method(report: Report, study: StudyDetails, selection: Selection) -> str:
    sentences = [
        *_material(report, study, selection),
        *filter(None, map(_provenance, selection.runs)),
        *_judging(study, selection),
        *_averaging(report, study),
        statistics_method(report),
    ]
    return " ".join(sentences)


def recall_based(report: Report) -> list[str]:
    return [name for name in report.measures if parse_measure(name).recall_based]


def topic_names(topics: Sequence[SampledTopic], quote: Callable[[str], str] = str) -> str:
    """`the topics a and b, and the photos without a topic`."""
    names = [quote(topic.name) for topic in topics if topic.name]
    parts = []
    if len(names) > NAMED_TOPICS:
        parts.append(f"{len(names):,} topics, such as {listed(names[:NAMED_TOPICS])}")
    elif names:
        parts.append(f"the {'topic' if len(names) == 1 else 'topics'} {listed(names)}")
    if len(names) < len(topics):
        parts.append("the photos without a topic")
    return ", and ".join(parts)


def _material(report: Report, study: StudyDetails, selection: Selection) -> list[str]:
    data = selection.data

    def of_topics(photos: Flags) -> str:
        topics = len(data.photos.topics.present(photos))
        return f" from {counted(topics, 'topic')}" if topics and not study.topic else ""

    photos = counted(study.total_photos, "simulated photo" if data.simulated_photos else "photo")
    if not report.provisional:
        photos += of_topics(selection.photos)
    if study.topic:
        photos += f" of the topic {study.topic}"
    if study.split:
        whole = "" if study.topic else f" of {len(data.photos):,}"
        photos += f" (the {study.split} split{whole})"
    systems = f"{counted(len(selection.runs), 'system')} ({listed(selection.systems)})"
    if report.provisional:
        judged = selection.judged & ~selection.empty
        if report.design:
            judged = data.pairs.on_photos(selection.proposed & data.tally.judged)
        opening = (
            f"We set out to evaluate {systems} on {photos}, and have so far judged the tags of "
            f"{counted(size(judged), 'photo')}{of_topics(judged)}."
        )
    else:
        opening = f"We evaluated {systems} on {photos}."
    sentences = [opening, _NORMALIZED[data.normalize]]
    if data.drop_own_tags:
        sentences.append("A photo’s own tags were removed from each ranking.")
    sentences.append(
        f"Rankings were cut at depth {data.depth}; their union per photo holds "
        f"{counted(sum(study.grades.values()), 'tag')} in all."
    )
    return sentences


def _provenance(run: StudyRun) -> str:
    source = run.provenance
    if not source.get("strategy"):
        return ""
    if source.get("model"):
        return f"The system {run.system} {_from_images(source)}."
    # PostgreSQL returns a stored object's keys in an order of its own.
    given = sorted(
        source.get("parameters", {}).items(),
        key=lambda item: (_PARAMETER_ORDER.get(item[0], 9), item),
    )
    parameters = ", ".join(f"{name.replace('_', ' ')} = {value:g}" for name, value in given)
    text = f"The system {run.system} used the {source['strategy']} strategy"
    text += f" ({parameters})" if parameters else ""
    text += f" on {source['corpus']}" if source.get("corpus") else ""
    text += ", counting once per owner" if source.get("once_per_owner") else ""
    if source.get("tuned_on") is not None:
        split = f"the {source['tuned_on']} split" if source["tuned_on"] else "all photos"
        text += f", and was tuned on {split}"
        text += f" for {source['tuned_for']}" if source.get("tuned_for") else ""
        text += f" against {source['tuned_against']}" if source.get("tuned_against") else ""
    return text + "."


def _from_images(source: Mapping[str, Any]) -> str:
    model, corpus = source["model"], source.get("corpus")
    if prompt := source.get("prompt"):
        return (
            f"saw only the image: with no training, it ranked {corpus} by the cosine between the "
            f"image and the text “{prompt}” in the model {model}"
        )
    parameters = source.get("parameters", {})
    given = ", ".join(f"{name} = {value:g}" for name, value in sorted(parameters.items()))
    return (
        f"saw only the image: kernel ridge regression on frozen features of {model} ranked the "
        f"tags, after training on {corpus} ({given}); its penalty was chosen on those photos by "
        "generalised cross-validation, and each of them was tagged by a head trained on the other "
        "folds"
    )


def _judging(study: StudyDetails, selection: Selection) -> list[str]:
    data, sources, votes = selection.data, study.sources, study.votes
    total = sum(votes.values())
    if not total and not sources.adjudicated:
        return ["No tag has been judged yet.", *(study.crowd.sentences() if study.crowd else ())]
    sentences = []
    if data.economy:
        sentences.append(
            "Only the tags that can change MRR, S@1, S@5 or P@5 were put to assessors: "
            "every top 5, then the rest of each list without a good tag in its top 5."
        )
    if sources.imported < total:
        context = [_FIELDS.get(field, field) for field in data.shown_fields]
        kind = "drawn" if selection.sampled else "pooled"
        shown = f"with its context ({listed(context)})" if context else "without context"
        sentences.append(
            f"Each photo was shown {shown} and with its {kind} tags in random order, "
            "without systems or ranks."
        )
    planned = counted(data.overlap, "assessor") + " per tag"
    if data.overlap > 1 and data.overlap_share < 100:
        planned += f" on {data.overlap_share}% of the photos and one on the others"
    sentences.append(
        f"{counted(sources.assessors, 'assessor')} gave {counted(total, 'grade')} of how well a "
        f"tag describes the photo: {votes['very_good']:,} very good, {votes['good']:,} good, "
        f"{votes['not_good']:,} not good and {votes['dont_know']:,} don’t know. The design called "
        f"for {planned}."
    )
    if sources.simulated:
        sentences.append(
            f"Of these grades, {sources.simulated:,} were simulated, not given by people."
        )
    if sources.imported and sources.simulated < total:
        sentences.append(f"{sources.imported:,} of the grades were made elsewhere and imported.")
    if sources.unblinded:
        sentences.append(
            f"{counted(len(sources.unblinded), 'assessor')} had a role that let "
            "them see the systems."
        )
    if sources.excluded:
        sentences.append(
            f"The grades of {counted(len(sources.excluded), 'other assessor')} were left out."
        )
    if study.crowd:
        sentences += study.crowd.sentences()
    sentences.append("Very good and good counted as good; not good and don’t know did not.")
    if total > sum(study.grades.values()) - study.grades["unjudged"]:
        sentences.append(
            "Several grades for one tag were resolved by majority, leaving out don’t-knows."
        )
    if sources.adjudicated:
        sentences.append(f"An adjudicator decided {counted(sources.adjudicated, 'tag')}.")
    if disputed := study.grades["disputed"]:
        sentences.append(
            f"The {counted(disputed, 'tag')} with an unresolved tie counted as not good."
        )
    if study.agreement.alpha_binary is not None and study.agreement.alpha_ordinal is not None:
        sentences.append(
            f"On the {counted(study.agreement.tags, 'tag')} with several grades, Krippendorff’s "
            f"alpha was {study.agreement.alpha_binary:.2f} (binary) and "
            f"{study.agreement.alpha_ordinal:.2f} (ordinal)."
        )
    return sentences


def _averaging(report: Report, study: StudyDetails) -> list[str]:
    sentences = []
    if report.provisional:
        sentences.append("Judging is not complete, so the results are provisional.")
    if study.economy and not report.provisional and report.shows_bounds:
        sentences.append(
            "Tags that nobody was asked for could change the measures other than MRR, S@1, S@5 "
            "and P@5."
        )
    if report.estimates and report.design:
        sentences += budget_method(report.estimates, report.design, study)
    elif report.estimates and report.estimated:
        sentences += _estimating(report.estimates)
    elif report.photos < study.total_photos:
        sentences.append(
            f"Scores cover the {report.photos:,} of {study.total_photos:,} photos "
            "that are fully judged."
        )
    elif study.judged_photos < study.total_photos:
        sentences.append(
            f"The {counted(study.grades['unjudged'], 'unjudged tag')} counted as not good."
        )
    sentences.append(
        "A photo without a good tag scored 0, and P@k was divided by k even for shorter lists."
    )
    if names := recall_based(report):
        sentences.append(f"For {listed(names)}, a photo’s gold set was the good tags in its pool.")
    if any(parse_measure(name).reads is Reads.LABEL_RANKS for name in report.measures):
        sentences.append("The gain of a tag was 2 for very good and 1 for good.")
    return sentences


def _estimating(estimates: Estimates) -> list[str]:
    order = "the first in a random order"
    if estimates.assumes_random_imports:
        order = "assuming that those with imported grades are a random sample"
    sentences = [
        "We estimated the scores of the fully judged study from "
        f"{counted(estimates.grades, 'grade')} on {counted(estimates.photos, 'photo')}, {order}."
    ]
    if estimates.first_votes_only:
        sentences.append("Those photos still lacked their further votes.")
    if len(estimates.topics) > 1:
        sentences.append("Each topic was weighted by its share of the photos.")
    if estimates.empty_photos:
        sentences.append(
            f"The {counted(estimates.empty_photos, 'photo')} for which no system proposed a tag "
            "entered with a score of 0."
        )
    if missing := estimates.unsampled:
        sentences.append(
            f"Nothing was judged in {topic_names(missing)}; the intervals allow any score there."
        )
    if estimates.unfinished_photos:
        sentences.append(
            "The intervals allow any outcome for the grades that were missing on "
            f"{counted(estimates.unfinished_photos, 'photo')} of the sample."
        )
    return sentences
