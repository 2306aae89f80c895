"""Choosing a study's photos: an even draw, a split into train and test, and held-out tags."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple

from scoring.core.records import PhotoRecord, Reading
from scoring.core.tags import TAG_CLASSES, normalizer, tag_class
from scoring.errors import InputError, counted, quoted, some
from scoring.read.photos.given import Photos, records
from scoring.systems.shares import Cells, even_shares, proportional, spread

#: The Flickr study's numbers.
SIZE, TRAIN = 331, 131
#: Stands for the class of a photo without tags.
NO_CLASS = "No tags"


class ClassCount(NamedTuple):
    tag_class: str
    available: int
    train: int
    test: int


@dataclass(frozen=True)
class Sample:
    #: Copies of the drawn photos with `split` set, in the order given.
    photos: list[PhotoRecord]
    classes: list[ClassCount]
    #: The number of photos drawn from each topic.
    topics: dict[str, int]
    notes: list[str]
    warnings: list[str]


def sample(
    photos: Photos,
    size: int = SIZE,
    *,
    train: int | None = None,
    topics: Collection[str] = (),
    hold_out: float = 0,
    seed: int = 0,
    normalize: str | None = None,
    uniform: bool = False,
) -> Sample:
    """Draw `size` photos: first as evenly as can be over the tag classes, then over topics.

    `train` of them go to the training split, in the same share from every class; by default 131 in
    331. `hold_out` is the share of each photo's tags that becomes its gold tags, and the class is
    that of the tags left. The draw depends on the seed and the photos' ids, not on their order.

    With `uniform`, the draw and the split are simple random ones, and photos need no tags.
    """
    check_design(size, train, hold_out)
    reading: Reading[PhotoRecord] = Reading()
    topics = [topics] if isinstance(topics, str) else topics
    eligible, notes = _eligible(
        records(photos, reading), topics, hold_out, seed, normalizer(normalize), uniform
    )
    if uniform:
        return _uniform(eligible, size, train, seed, reading.notes + notes, reading.warnings)
    present = {photo.topic or "" for photo in eligible}
    shuffled = sorted(present, key=lambda topic: lot(seed, "topic", topic))
    cells: Cells = {topic: {name: [] for name in TAG_CLASSES} for topic in shuffled}
    for photo in sorted(eligible, key=lambda photo: lot(seed, "draw", photo.id)):
        cells[photo.topic or ""][_class_of(photo)].append(photo)

    available = {name: sum(len(cell[name]) for cell in cells.values()) for name in TAG_CLASSES}
    quotas = even_shares(size, available)
    taken = spread(quotas, cells)
    training = proportional(quotas, _training_size(sum(quotas.values()), size, train))

    splits: dict[str, str] = {}
    for name in TAG_CLASSES:
        # Photos stand topic by topic here, so picking at even steps gives each topic its share of
        # both splits.
        chosen = (
            photo for topic, cell in cells.items() for photo in cell[name][: taken[topic][name]]
        )
        start = int.from_bytes(lot(seed, "split", name))
        for step, photo in enumerate(chosen, start):
            is_turn = step * training[name] % quotas[name] < training[name]
            splits[photo.id] = "train" if is_turn else "test"

    per_topic = {topic: taken[topic].total() for topic in sorted(cells)}
    return Sample(
        [replace(photo, split=splits[photo.id]) for photo in eligible if photo.id in splits],
        [
            ClassCount(name, available[name], training[name], quotas[name] - training[name])
            for name in TAG_CLASSES
        ],
        per_topic,
        reading.notes + notes,
        reading.warnings
        + _shortages(
            size, available, per_topic, cells, [topic for topic in topics if topic not in cells]
        ),
    )


def _class_of(photo: PhotoRecord) -> str:
    return tag_class(len(photo.tags or photo.gold_tags or ())) or NO_CLASS


def _training_size(drawn: int, size: int, train: int | None) -> int:
    """The share that was asked for, also if fewer photos could be drawn."""
    part, whole = (TRAIN, SIZE) if train is None else (train, size)
    return (2 * drawn * part + whole) // (2 * whole)


def _uniform(
    eligible: Sequence[PhotoRecord],
    size: int,
    train: int | None,
    seed: int,
    notes: list[str],
    warnings: list[str],
) -> Sample:
    drawn = sorted(eligible, key=lambda photo: lot(seed, "draw", photo.id))[:size]
    training = _training_size(len(drawn), size, train)
    splits = {photo.id: "train" if n < training else "test" for n, photo in enumerate(drawn)}
    available = Counter(map(_class_of, eligible))
    taken = Counter((_class_of(photo), splits[photo.id]) for photo in drawn)
    names = [*TAG_CLASSES, NO_CLASS] if available[NO_CLASS] else TAG_CLASSES
    return Sample(
        [replace(photo, split=splits[photo.id]) for photo in eligible if photo.id in splits],
        [
            ClassCount(name, available[name], taken[name, "train"], taken[name, "test"])
            for name in names
        ],
        dict(sorted(Counter(photo.topic or "" for photo in drawn).items())),
        notes,
        warnings + _too_few(size, len(eligible)),
    )


def _too_few(size: int, available: int) -> list[str]:
    if available >= size:
        return []
    return [f"Only {available:,} of the {size:,} photos asked for can be drawn."]


def lot(seed: int, *names: str) -> bytes:
    """A random sort key that is the same on every machine and Python version."""
    return blake2b(
        "\0".join([str(seed), *names]).encode(errors="surrogatepass"), digest_size=8
    ).digest()


def check_design(size: int, train: int | None, hold_out: float) -> None:
    if size < 1:
        raise InputError(f"The sample size is {size}. Ask for at least 1 photo.")
    if train is not None and not 0 <= train <= size:
        raise InputError(
            f"{train:,} training photos do not fit a sample of {size:,}. Ask for 0 to {size:,}."
        )
    if hold_out:
        check_share(hold_out)


def check_share(share: float) -> None:
    if not 0 < share < 1:
        raise InputError(
            f"The share of tags to hide or hold out is {share:g}. "
            "Use a number between 0 and 1, such as 0.5."
        )


def hidden_tags(photo: str, tags: Collection[str], share: float, seed: int) -> set[str]:
    """`share` of a photo's distinct tags, rounded down, but at least one and never all."""
    number = min(max(int(len(tags) * share + 1e-9), 1), max(len(tags) - 1, 0))
    return set(sorted(tags, key=lambda tag: lot(seed, "hide", photo, tag))[:number])


def _hold_out(
    photo: PhotoRecord, share: float, seed: int, form: Callable[[str], str]
) -> PhotoRecord | None:
    tags = list(dict.fromkeys(photo.tags or photo.gold_tags or ()))
    # Spellings that the study will match as one tag go to one side together.
    hidden = hidden_tags(photo.id, set(map(form, tags)), share, seed)
    if not hidden:
        return None
    kept = [tag for tag in tags if form(tag) not in hidden]
    shown = photo.shown_tags
    if shown is not None:
        # Assessors see the raw forms, so those of the hidden tags have to go as well.
        flickr = normalizer("flickr")
        raw = {flickr(tag): tag for tag in reversed(shown)}
        shown = [tag if tag in shown else raw.get(tag, tag) for tag in kept]
    return replace(
        photo, tags=kept, shown_tags=shown, gold_tags=[tag for tag in tags if form(tag) in hidden]
    )


def _eligible(
    photos: Iterable[PhotoRecord],
    topics: Collection[str],
    share: float,
    seed: int,
    form: Callable[[str], str],
    uniform: bool,
) -> tuple[list[PhotoRecord], list[str]]:
    eligible: list[PhotoRecord] = []
    ids: set[str] = set()
    known: set[str] = set()
    tally: Counter[str] = Counter()
    for photo in photos:
        known.add(photo.topic or "")
        if topics and photo.topic not in topics:
            tally["Left out, as of another topic"] += 1
        elif photo.id in ids:
            tally["Left out, as repeating an earlier id"] += 1
        elif not photo.tags and not photo.gold_tags and (share or not uniform):
            tally["Left out, as without tags and so without a class"] += 1
        elif not share or (photo.tags and photo.gold_tags):
            tally["Kept as they are, having both tags and gold tags already"] += bool(share)
            eligible.append(photo)
            ids.add(photo.id)
        elif held := _hold_out(photo, share, seed, form):
            eligible.append(held)
            ids.add(photo.id)
        else:
            tally["Left out, as having one tag and so none to hold out"] += 1
    notes = [f"{reason}: {counted(number, 'photo')}." for reason, number in tally.items() if number]
    if unknown := [topic for topic in topics if topic not in known]:
        named = some(sorted(known - {""}), 10)
        there = f"The topics are {named}" if named else "The photos have no topics"
        raise InputError(f"No photo has the topic {quoted(unknown[0])}. {there}.")
    if not eligible:
        raise InputError(" ".join(["There is no photo to draw. Give photos with tags.", *notes]))
    return eligible, notes


def _shortages(
    size: int,
    available: Mapping[str, int],
    drawn: Mapping[str, int],
    cells: Cells,
    empty: Sequence[str],
) -> list[str]:
    warnings = _too_few(size, sum(available.values()))
    enough = not warnings
    even = size // len(TAG_CLASSES)
    for name, number in available.items():
        if number < even:
            rest = " The other classes make up the rest." if enough else ""
            warnings.append(
                f"Class {name} runs short: {counted(number, 'photo')} for an even "
                f"share of {even:,}.{rest}"
            )
    drawn = {**drawn, **dict.fromkeys(empty, 0)}
    even = size // len(drawn)
    if len(drawn) > 1 and (
        short := sorted((number, topic) for topic, number in drawn.items() if number < even)
    ):
        listed = ", ".join(
            f"{quoted(topic) if topic else 'no topic'} gives {number:,}"
            for number, topic in short[:10]
        )
        warnings.append(
            f"{counted(len(short), 'topic runs', 'topics run')} short of an even share of "
            f"{even:,}: {listed}{', …' if len(short) > 10 else ''}."
        )
    if not even:
        warnings.append(
            f"There are more topics ({len(drawn):,}) than photos to draw, so some topics give none."
        )
    elif len(cells) > 1 and even >= len(TAG_CLASSES):
        for name in TAG_CLASSES:
            thin = [
                topic
                for topic in sorted(cells)
                if len(cells[topic][name]) < even // len(TAG_CLASSES)
            ]
            if thin and available[name]:
                warnings.append(
                    f"Class {name} runs short within {counted(len(thin), 'topic')}: "
                    f"{some(thin, 10)}."
                )
    return warnings
