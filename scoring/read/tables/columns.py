"""The names that columns go by, and finding the header among a table's first rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

#: For each role, its other names, the likeliest first. Case, spaces and punctuation do not count.
Columns: TypeAlias = Mapping[str, Sequence[str]]


def names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


PHOTO_ID = names(
    "image_id img_id picture_id flickr_id id query_id qid q_id photo item_id photo_name image_name"
    " photo_ids image_ids ids"
)
IMAGE = names(
    "image_path image_file image_url img img_path img_url photo_path photo_file file file_name"
    " file_path path url_l download_url photo_url src url picture file_names images img_name fname"
)
TAG = names(
    "hashtag keyword tag_name doc_id docno corpus_id term label_name class_name display_name"
)
TAGS = names("hashtags keywords tag_list labels label_names classes attribute_ids label_ids")
GOLD_TAGS = names("gold ground_truth true_tags truth true_labels gold_labels y_true")
SCORE = names("confidence probability prob similarity weight logit sim conf")
RANK = names("position pos order")
GRADE = names("judgment judgement assessment relevance rel relevant rating verdict outcome")
SPLIT = names("subset partition set")
SYSTEM = names(
    "run run_id run_name run_tag system_name system_id model model_name model_id method"
    " method_name algorithm recommender strategy"
)
PEOPLE = names("assessor annotator judge rater worker coder")
#: Of runs, gold and judgments.
ROLES: Columns = {
    # The empty name is that of a pandas index.
    "photo_id": (*PHOTO_ID, "image", "img", "filename", *IMAGE, "query", "topic", ""),
    "other_id": ("image", *IMAGE),
    "tag": TAG,
    "tags": TAGS,
    # A tag, several tags, or a grade: its cells tell.
    "label": names("class class_id label_id category_id target choice"),
    # Apart from tags, since a table may have the photo's own tags beside a system's.
    "predictions": names(
        "predicted_tags pred_tags preds pred predicted predicted_labels predicted_hashtags"
        " recommendations recommended_tags recommended suggestions suggested_tags ranking y_pred"
        " prediction predicted_tag predicted_label"
    ),
    "gold_tags": GOLD_TAGS,
    "tag1": names("tag0 top1 pred1 pred0 prediction1 label1 hashtag1 rank1 class1 0 1"),
    "rank": RANK,
    "score": SCORE,
    "ranks": (),
    "scores": names("confidences probabilities probs logits"),
    "system": SYSTEM,
    "grade": (*GRADE, "correct", "is_relevant", "is_correct"),
    "assessor": tuple(person + ending for person in PEOPLE for ending in ("", "_name", "_id")),
    "split": SPLIT,
}
#: The roles that hold tags.
TAG_ROLES = ("tag", "tags", "label", "predictions", "gold_tags", "tag1")

#: How many rows may stand above the header.
HEADER_ROWS = 30


class Wanted(NamedTuple):
    """The columns that a reader looks for."""

    columns: Columns
    #: `tag|tags` is met by either.
    required: Sequence[str] = ()
    #: The names that the user gave for some roles.
    chosen: Mapping[str, str] = {}

    def match(self, cells: Sequence[str]) -> dict[str, int]:
        """Each role's position. A cell serves one role: the user's choice goes first, then a
        role's own name, then its other names.
        """
        keys = [name_key(cell[:100]) for cell in cells]
        tries = [(role, name) for role, name in self.chosen.items() if role in self.columns]
        tries += [(role, role) for role in self.columns]
        tries += [(role, name) for role, others in self.columns.items() for name in others]
        found: dict[str, int] = {}
        # Only a first column without a name is an index.
        present = {*filter(None, keys), *keys[:1]}
        for role, name in tries:
            if role not in found and (key := name_key(name)) in present:
                found[role] = keys.index(key)
                present.remove(key)
        return found

    def is_met(self, found: Iterable[str]) -> bool:
        choices = (set(choice.split("|")) for choice in self.required)
        return bool(found) and all(choice.intersection(found) for choice in choices)


class Header(NamedTuple):
    line: int
    cells: list[str]
    #: Each role's position.
    found: dict[str, int]
    #: The rows above it that are not blank.
    above: list[list[str]]

    @property
    def names_id(self) -> bool:
        """Whether a known name ends in id, as hardly any tag does."""
        keys = [name_key(self.cells[place]) for place in self.found.values()]
        return any(key.endswith("id") for key in keys if key != "id" or not self.above)


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    # R reads a byte-order mark into the first name as "ï..", and writes it back.
    return re.sub(r"[\W_]+", "", name.removeprefix("ï..").casefold())


def merit(header: Header, wanted: Wanted) -> tuple[int, ...]:
    """The best header has the required columns. A row of tags may have those by chance, so a name
    such as photo_id counts most, then coming first, then the number of known names. Without the
    columns, as in a matrix, it is the first of the fullest rows.
    """
    if wanted.is_met(header.found):
        first = not header.above and len(header.found) > 1
        return 1, header.names_id, first, len(header.found), -header.line, len(header.cells)
    filled = [place for place, cell in enumerate(header.cells) if cell.strip()]
    # The one column without a name, an index, may also come last.
    is_full = len(filled) >= max(2, len(header.cells) - 1)
    return 0, len(header.cells) - 1 if is_full else filled[-1], -header.line


def find_header(rows: Iterable[tuple[int, list[str]]], wanted: Wanted) -> Header | None:
    headers: list[Header] = []
    for line, cells in rows:
        if any(map(str.strip, cells)):
            above = [header.cells for header in headers]
            headers.append(Header(line, cells, wanted.match(cells), above))
        if len(headers) > HEADER_ROWS:
            break
    return max(headers, key=lambda header: merit(header, wanted), default=None)
