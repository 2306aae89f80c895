"""From systems' rankings to the tags that people are asked to judge."""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import filterfalse, islice


def cut_ranking(
    ranking: Iterable[str],
    depth: int,
    *,
    normalize: Callable[[str], str] | None = None,
    drop: Container[str] = (),
) -> list[str]:
    """The ranking that a study pools, scores and exports: normalised, without the tags in `drop`,
    cut at `depth`.

    A repeated tag keeps its slot.
    """
    tags = map(normalize, ranking) if normalize else ranking
    return list(islice(filterfalse(drop.__contains__, tags) if drop else tags, depth))


def pool_tags(rankings: Iterable[Sequence[str]]) -> list[str]:
    """The union of one photo's cut rankings, sorted, so that the order tells nothing of ranks or
    systems.
    """
    return sorted({tag for ranking in rankings for tag in ranking})
