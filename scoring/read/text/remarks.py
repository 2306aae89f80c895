"""What a reader has to say about its input, with one sentence for each kind of thing however often
it occurs.
"""

from collections import Counter, defaultdict

from scoring.core.records import PhotoRecord, Reading
from scoring.errors import some


class Remarks:
    def __init__(self, reading: Reading[PhotoRecord]) -> None:
        self.reading = reading
        self._counts: Counter[tuple[bool, str]] = Counter()
        self._examples: defaultdict[tuple[bool, str], list[str]] = defaultdict(list)

    def note(self, kind: str, example: str) -> None:
        self._add((False, kind), example)

    def warn(self, kind: str, example: str) -> None:
        self._add((True, kind), example)

    def finish(self) -> None:
        """Adds sentences such as `Videos, left out (2): "11", "12".` to the reading."""
        for (warning, kind), count in self._counts.items():
            sentences = self.reading.warnings if warning else self.reading.notes
            sentences.append(f"{kind} ({count:,}): {some(self._examples[warning, kind])}.")

    def _add(self, key: tuple[bool, str], example: str) -> None:
        self._counts[key] += 1
        if self._counts[key] <= 4:
            self._examples[key].append(example if len(example) <= 60 else "…" + example[-59:])
