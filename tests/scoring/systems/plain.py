"""The strategies as their definition reads, with the corpus counted afresh for every photo."""

from collections import Counter
from math import log2


def plain_ranking(
    own, corpus, name, *, m=0, ks=0, kd=0, kr=0, log_base=2, once_per_owner=False, depth=10
):
    """`corpus` holds records, and not the photo itself."""
    uses = {
        (photo.owner if once_per_owner and photo.owner else ("photo", photo.id), u, c)
        for photo in corpus
        for u in photo.tags
        for c in photo.tags
    }
    both = Counter((u, c) for _, u, c in uses)
    n = Counter({u: count for (u, c), count in both.items() if u == c})

    def closeness(k, count):
        return k / (k + abs(k - log2(count) / log2(log_base))) if k else 1

    scores = Counter()
    if name == "most-frequent":
        scores = n
    for u in dict.fromkeys(own):
        candidates = sorted(
            (c for c in n if c != u and both[u, c]), key=lambda c: (-both[u, c], c)
        )[:m]
        for r, c in enumerate(candidates, 1):
            score = both[u, c] / n[u] if name.startswith("sum") else 1
            if name.endswith("+"):
                score *= (
                    (kr / (kr + r - 1) if kr else 1) * closeness(ks, n[u]) * closeness(kd, n[c])
                )
            scores[c] += score
    return sorted((c for c in scores if c not in own), key=lambda c: (-round(scores[c], 9), c))[
        :depth
    ]
