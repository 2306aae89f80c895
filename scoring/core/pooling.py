"""From systems' rankings to the tags that people are asked to judge."""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from itertools import islice

#: The deepest rank that S@1, S@5 and P@5 look at.
HEAD = 5


def cut_ranking(
    ranking: Iterable[str],
    depth: int,
    *,
    normalize: Callable[[str], str] = str,
    drop: Container[str] = (),
) -> list[str]:
    """The ranking that a study pools, scores and exports: normalised, without the tags in `drop`,
    cut at `depth`.

    A repeated tag keeps its slot.
    """
    return list(islice((tag for tag in map(normalize, ranking) if tag not in drop), depth))


def pool_tags(rankings: Iterable[Sequence[str]]) -> list[str]:
    """The union of one photo's cut rankings, sorted, so that the order tells nothing of ranks or
    systems.
    """
    return sorted({tag for ranking in rankings for tag in ranking})


def needed_tags(
    rankings: Collection[Sequence[str]], *, good: Container[str], complete: Container[str]
) -> set[str]:
    """The tags of one photo that economy judging asks for, given the grades so far.

    First every top 5. Once those are all complete, also the rest of each list whose top 5 has no
    good tag, since only there can a lower rank change MRR. The follow-up is one round: it does not
    shrink as its own grades come in.
    """
    needed = {tag for ranking in rankings for tag in ranking[:HEAD]}
    if all(tag in complete for tag in needed):
        for ranking in rankings:
            if not any(tag in good for tag in ranking[:HEAD]):
                needed.update(ranking[HEAD:])
    return needed
