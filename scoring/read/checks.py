"""Step 4: a look at what was read, whatever the layout.

What is almost surely wrong is refused, unless the user named the layout. The rest gets a warning.
"""

import re
from collections.abc import Callable

import numpy as np

from scoring.core.runs import Gold, Run
from scoring.core.taglists import TagLists, repeated
from scoring.errors import Alert, InputError, counted, quoted, some
from scoring.read.entries.listing import Listing, Values
from scoring.read.given.document import Document
from scoring.read.given.hints import Hints

_SEPARATORS = {",": "comma", ";": "semicolon", "|": "pipe", "\t": "tab", " ": "space"}
_LIKE_SCORE = r"(?i)score|conf|prob|logit|dist|sim|value|weight|relev|rank|rating|likel|^p$"
_FRACTION = r"(?:.*[:=\s(])?-?[0-9]*\.[0-9]+(?:e[-+]?[0-9]+)?%?\)?"
_FLAGS = {"0", "1", "-1", "0.0", "1.0", "-1.0"}
_TABLES = ("long", "wide", "columns", "matrix", "judgments")


def check(document: Document, listing: Listing) -> None:
    source, layout, lists = document.source, document.understood.layout, listing.lists
    _check_columns(document, listing)
    if not len(lists.codes):
        source.warn("no photo has a tag.")
    elif layout in ("trec", "qrels"):
        _check_order(document, listing)
        if len(lists.vocabulary) < 3 and _FLAGS.issuperset(lists.vocabulary):
            source.warn("its tags are only 0 and 1. If its lines hold flags, give --layout matrix.")
    elif layout in ("matrix", "coco"):
        _check_names(document, lists)
    else:
        _check_order(document, listing)
        _check_numbers(document, lists)
        _check_separators(document, lists)
        if "NA" in lists.vocabulary:
            source.warn(
                '"NA" is read as a tag. If it stands for a missing value, leave those cells empty.'
            )


def _check_columns(document: Document, listing: Listing) -> None:
    understood, warn, chosen = document.understood, document.source.warn, document.options.columns
    columns, layout = understood.columns, understood.layout
    unread = [name for name, role in columns.items() if not role and name != "Source"]
    if not unread or layout not in _TABLES:
        return
    scores = [name for name in unread if re.search(_LIKE_SCORE, name)]
    taken = next((name for name, role in columns.items() if role in ("tag", "tags", "score")), "")
    matrix = ""
    if "matrix" in understood.others and unread[1:] and layout != "columns":
        matrix = " If each of them is a tag, give --layout matrix."
    if layout == "matrix" and document.table:
        remedy = "" if document.hints.vocabulary else " --vocabulary says which columns are tags."
        warn(f"these columns are not read as tags: {some(unread, 10)}.{remedy}")
    elif layout == "long" and listing.kind is Values.NONE:
        name = (scores or unread)[0]
        if document.is_run:
            warn(
                f"the tags are ranked in the order of the rows; {some(unread)} is not read."
                f"{matrix} To rank by one, give --column score={name}, "
                f"or --column rank={name} if lower is better."
            )
        else:
            warn(
                f"every row counts as a good tag; {some(unread)} is not read.{matrix} "
                f"If one holds labels, give --column grade={name}."
            )
    elif document.is_run:
        remedy = " If one holds the tags or scores, or tells systems apart, name it with --column."
        remedy = "" if taken in chosen.values() and not scores else matrix + remedy
        warn(f"the run is read from {quoted(taken)}, and not from {some(unread, 10)}.{remedy}")
    elif scores:
        warn(f"the gold is read from {quoted(taken)}, and {some(scores)} is not read.")
    else:
        document.source.note(f"the gold is read from the column {quoted(taken)}.{matrix}")


def _check_order(document: Document, listing: Listing) -> None:
    if not document.is_run:
        return
    if listing.like_ranks:
        columns = document.understood.columns
        name = next((name for name, role in columns.items() if role == "score"), "score")
        document.source.warn(
            "its scores count from 0 or 1 like ranks, but the highest score goes first. "
            f"If they are ranks, that reverses each list: give --column rank={name}."
        )
    if listing.second is None:
        return
    rises = np.append(False, listing.second[1:] > listing.second[:-1])
    starts = listing.lists.starts
    rises[starts[starts < len(rises)]] = rises[listing.ties] = False
    if listing.ties.size:
        # The order within a tie is by text, so its neighbours say nothing either.
        rises[listing.ties - 1] = rises[np.minimum(listing.ties + 1, len(rises) - 1)] = False
    if rises.any():
        rows = np.unique(listing.lists.locate(np.flatnonzero(rises))[0])
        rule = "The ranks decide; to follow the scores, give --column score=NAME."
        if listing.kind is Values.TREC_SCORES:
            rule = (
                "The highest score goes first, as in trec_eval. If they are distances, negate them."
            )
        document.source.warn(
            f"the rank column contradicts the scores on {counted(len(rows), 'photo')} "
            f"({some(listing.photos[row] for row in rows[:4].tolist())}). {rule}"
        )


def _share(lists: TagLists, test: Callable[[str], object]) -> float:
    """Of all entries, the share whose tag passes `test`."""
    passing = np.array([bool(test(tag)) for tag in lists.vocabulary])
    return float(passing[lists.codes].mean()) if passing.any() else 0.0


def _check_numbers(document: Document, lists: TagLists) -> None:
    source, tags = document.source, lists.vocabulary
    if not any(tag[-1] in "0123456789%)" for tag in tags):
        return
    doubled = _share(lists, _FLAGS.__contains__) > 1 / 2 and len(repeated(lists.keys())) > 0
    scores, sure = _share(lists, re.compile(_FRACTION).fullmatch), False
    if doubled or _FLAGS.issuperset(tags):
        problem = "its tags are only 0 and 1, or 1 and -1. If they are flags, give each photo a"
        problem += " vector of one length, with no other lines, and --layout matrix"
        # A run may rank two classes, but gold that has both for every photo says nothing.
        sure = doubled or (not document.is_run and lists.lengths.min() > 1)
    elif document.hints.vocabulary and all(_class_key(tag).isdecimal() for tag in tags):
        return
    elif scores > 1 / 3:
        example = some(tag for tag in tags if re.fullmatch(_FRACTION, tag))
        problem = f"many of its tags look like scores ({example}). Give each tag one score, or none"
        # With a word before it, as in "web 2.0", the number may be part of a tag.
        bare = _share(lists, re.compile(rf"(?![^\W\d]){_FRACTION}").fullmatch)
        sure = bare >= 1 / 2 and len(lists.codes) > 3
    elif all(map(str.isdecimal, tags)) and _count_rows(lists):
        problem = f"its tags look like row numbers ({some(tags)}). Name their column with --column"
    else:
        _check_names(document, lists)
        return
    if sure and document.options.layout != document.understood.layout:
        layout = document.understood.layout
        raise source.error(f"{problem}. To take them as tags, give --layout {layout}.")
    source.warn(f"{problem}.")


def _check_names(document: Document, lists: TagLists) -> None:
    hints, tags = document.hints, lists.vocabulary
    if hints.names_needed and not hints.vocabulary and all(map(str.isdecimal, tags)):
        document.source.warn(
            f"all its tags are numbers ({some(tags)}). To name them, give --vocabulary."
        )


def _count_rows(lists: TagLists) -> bool:
    """Whether the tags, all numbers, count up through the file or through every list."""
    if len(lists.codes) < 4 or max(map(len, lists.vocabulary)) > 9:
        return False
    steps = np.diff(np.array(list(map(int, lists.vocabulary)))[lists.codes])
    restarts = np.isin(np.arange(1, len(lists.codes)), lists.starts)
    return bool((steps == 1).all() or (not restarts.all() and (steps[~restarts] == 1).all()))


def _check_separators(document: Document, lists: TagLists) -> None:
    options, firsts = document.options, lists.codes[lists.starts[:-1][lists.lengths > 0]]
    led = np.array([": " in tag for tag in lists.vocabulary])
    if led[firsts].mean() > 1 / 2 > led[lists.codes].mean():
        example = quoted(lists.vocabulary[firsts[led[firsts].argmax()]])
        document.source.warn(
            f"most lists start with a tag such as {example}. "
            "If the text before the colon is no part of a tag, remove it."
        )
    if len(lists.codes) > len(lists) or options.layout == "long" or "tag" in options.columns:
        return
    for mark, name in _SEPARATORS.items():
        least = 2 if mark == " " else 1
        if _share(lists, lambda tag: tag.count(mark) >= least) > 1 / 2:  # noqa: B023
            example = quoted(max(lists.vocabulary[:50], key=lambda tag: tag.count(mark)))
            document.source.warn(
                f"most photos have one long tag, such as {example}. "
                f"If that is several tags, give --tag-separator {name}."
            )
            return


def _class_key(tag: str) -> str:
    """7 for LABEL_7, 7.0 and np.savetxt's 7.000e+00."""
    if re.fullmatch(r"[0-9]{1,9}\.[0-9]+(e\+0[0-9])?", tag) and float(tag).is_integer():
        return str(int(float(tag)))
    return re.sub(r"^LABEL_(?=[0-9]+$)", "", tag)


def name_classes(document: Document, listing: Listing) -> None:
    """Give the vocabulary's names to tags that are class numbers, or keys such as /m/01g317."""
    vocabulary, lists = document.hints.vocabulary, listing.lists
    if not vocabulary or not lists.vocabulary:
        return
    keys = list(map(_class_key, lists.vocabulary))
    names = dict(vocabulary.by_key)
    if not any(map(str.isdecimal, names)):
        names |= {str(number): name for number, name in enumerate(vocabulary.by_key.values())}
    are_keys = all(map(str.isdecimal, keys)) or any(k in names for k in keys if not k.isdecimal())
    if not are_keys or set(names.values()).issuperset(lists.vocabulary):
        return
    if unknown := [key for key in keys if key not in names]:
        first, *_, last = [*names, *names]
        raise document.source.error(
            f"{vocabulary.name} has no class {some(unknown)}: its {len(vocabulary.by_key):,} go "
            f'from {first} to {last}. Give the right vocabulary, or number it, as in "1 sea". '
            "If the numbers are scores, give --layout matrix."
        )
    renamed = [names[key] for key in keys]
    vocabulary.used = True
    document.source.note(
        f"its classes are named by {vocabulary.name}: {keys[0]} is {quoted(renamed[0])}."
    )
    if len(set(renamed)) == len(renamed):
        listing.lists = TagLists(renamed, lists.codes, lists.starts)
    else:
        listing.lists = lists.renamed(dict(zip(lists.vocabulary, renamed, strict=True)).__getitem__)


def check_pair(gold: Gold, run: Run, hints: Hints) -> list[str]:
    """Refuse, or warn of, a misreading that only shows once gold and run stand side by side."""
    warnings: list[str] = []
    for one, other in ((gold, run), (run, gold)):
        tags, theirs = one.lists.vocabulary, other.lists.vocabulary
        if not tags or not theirs:
            break
        if all(map(str.isdecimal, tags)) and not any(map(str.isdecimal, theirs)):
            raise InputError(
                f"its tags are numbers ({some(tags)}), and those of {other.file} are words. "
                "Name the classes with --vocabulary.",
                file=one.file,
            )
        problem = _split_too_little(one, other, hints) or _split_too_much(one, other, hints)
        warnings += [Alert(f"{one.file}: {problem}")] if problem else []
    return warnings


def _split_too_little(one: Gold | Run, other: Gold | Run, hints: Hints) -> str | None:
    understood, options = hints.understood(one.file), hints.options
    guessed = understood.layout == "long" != options.layout and "tag" not in options.columns
    if not (guessed or understood.separator) or len(one.lists.codes) > len(one):
        return None
    theirs = set(other.lists.vocabulary)
    for mark, name in _SEPARATORS.items():
        whole = [tag for tag in one.lists.vocabulary if mark in tag]
        joined = {t for t in whole if len(theirs & set(map(str.strip, t.split(mark)))) > 1}
        if theirs.isdisjoint(whole) and _share(one.lists, joined.__contains__) > 1 / 10:
            problem = (
                f"{quoted(min(joined))} is read as one tag, but {other.file} has its parts. "
                f"To split such cells, give --tag-separator {name}"
            )
            if guessed:
                raise InputError(f"{problem}; if not, --layout long.", file=one.file)
            return f"{problem}, or none: the option holds for every file."
    return None


def _split_too_much(one: Gold | Run, other: Gold | Run, hints: Hints) -> str | None:
    if hints.understood(one.file).separator != "space":
        return None
    whole = {tag for tag in other.lists.vocabulary if " " in tag}
    if not whole or not (split := whole.intersection(map(" ".join, one.lists))):
        return None
    name = _SEPARATORS.get(hints.understood(other.file).separator or "", "comma")
    return (
        f"{quoted(min(split))} is split at its spaces, but is one tag in {other.file}. "
        f"To keep such tags whole, give --tag-separator {name}."
    )
