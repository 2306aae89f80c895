"""A study's settings. Their defaults are those of the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from judging.models import Study
from judging.models.studies import CONTEXT_FIELDS, MAX_DEPTH, MAX_INSTRUCTIONS, MAX_OVERLAP
from scoring.support.options import Options, declared, option

NAME_HELP = "Letters, digits, - and _. Assessors see it, so name no system."
STATES = {
    "open": "Open",
    "paused": "Paused: no new photos are handed out",
    "closed": "Closed: assessors can no longer give or change grades",
}
#: What either database holds.
MAX_NUMBER = 2**31 - 1
_new = Study()


@dataclass(frozen=True, kw_only=True)
class StudySettings(Options):
    state: str = option(
        str(_new.state),
        "Pausing or closing loses no grade, and can be undone.",
        label="Judging",
        choices=STATES,
        filled=True,
    )
    depth: int = option(
        _new.depth,
        "How many of each system’s top tags are judged and scored.",
        label="Pool depth",
        least=1,
        most=MAX_DEPTH,
        filled=True,
    )
    overlap: int = option(
        _new.overlap,
        "Two or more assessors per photo let you measure agreement. "
        "With an even number, you settle the ties.",
        label="Assessors per photo",
        least=1,
        most=MAX_OVERLAP,
        filled=True,
    )
    overlap_share: int = option(
        _new.overlap_share,
        "The percentage of photos that get the full number of assessors. The others get one.",
        label="Share of photos with that many assessors, in percent",
        metavar="PERCENT",
        least=1,
        most=100,
        filled=True,
    )
    economy: bool = option(
        _new.economy,
        "Ask only for tags that can change MRR, S@1, S@5 or P@5. The qrels are then less reusable.",
        label="Economy judging",
    )
    budget: int | None = option(
        None,
        "The most grades to ask for, second votes included. The study then judges a sample of the "
        "tags, and estimates the scores. It can be raised later, but raising it until a difference "
        "turns significant spoils the test. Without one, the whole pool is judged.",
        label="Budget, in grades",
        metavar="GRADES",
        least=1,
        most=MAX_NUMBER,
    )
    seed: int | None = option(
        None,
        "With a budget: the same seed and files give the same sample. Without one, a random seed "
        "is taken. Fixed once judging has begun.",
        label="Seed of the sample",
        least=0,
        most=MAX_NUMBER,
    )
    normalize: str = option(
        _new.normalize,
        "Whether spellings such as #Sunset and sunset count as one tag. "
        "Fixed once there are grades.",
        label="Tag normalising",
        choices=dict(Study.Normalize.choices),
    )
    own_tags: str = option(
        str(_new.own_tags),
        "Whether runs may propose the photo’s own tags. "
        "A system that repeats them wins too easily, if its task is to add tags.",
        label="Tags that the photo already has",
        choices=dict(Study.OwnTags.choices),
        filled=True,
    )
    assessors_choose_topics: bool = option(
        _new.assessors_choose_topics,
        "Unless an admin has set theirs.",
        label="Assessors choose their topics",
    )
    shown_fields: Sequence[str] = option(
        tuple(_new.shown_fields),
        "What assessors see. Fixed once they have given grades. "
        "Many licences require the owner and the licence.",
        label="Shown beside the photo",
        choices=CONTEXT_FIELDS,
    )
    instructions: str = option(
        _new.instructions,
        "Plain text. Assessors read it before their first photo, above the scale.",
        longest=MAX_INSTRUCTIONS,
        filled=True,
    )


SETTINGS = tuple(declared(StudySettings))
#: A study that is imported from a publication starts open.
PUBLISHED_SETTINGS = tuple(name for name in SETTINGS if name != "state")
