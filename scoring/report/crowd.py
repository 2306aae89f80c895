"""What a report says about the workers from a crowd."""

from collections import Counter
from dataclasses import dataclass

from scoring.core.crowd import CheckKind, Doubt
from scoring.core.study import StudyData
from scoring.errors import counted
from scoring.stats.workers import RULES


@dataclass(frozen=True, slots=True)
class Crowd:
    """Of the whole study. A worker has taken part once they have given a grade."""

    workers: int
    left_out: int
    #: How many of those had each flag when they were left out, and how many had none.
    left_out_for: dict[str, int]
    left_out_unflagged: int
    #: Further workers, whose grades were deleted.
    deleted: int
    check_kinds: list[str]

    def sentences(self) -> list[str]:
        said = [f"{counted(self.workers, 'worker')} from an open call took part."]
        if self.check_kinds:
            kinds = ", and ".join(CheckKind(kind).words for kind in self.check_kinds)
            said.append(f"Their work held hidden checks, which gave no votes: {kinds}.")
        said.append(self._leaving_out())
        if self.deleted:
            said.append(f"The grades of {counted(self.deleted, 'further worker')} were deleted.")
        return said

    def _leaving_out(self) -> str:
        if not self.left_out:
            return "No worker was left out."
        reasons = [
            f"{number:,} had been flagged for {RULES[Doubt(doubt)]}"
            for doubt, number in self.left_out_for.items()
        ]
        if self.left_out_unflagged:
            reasons.append(f"{self.left_out_unflagged:,} had no flag")
        flags = sum(self.left_out_for.values())
        several = " (one worker can have several flags)" * (
            flags + self.left_out_unflagged > self.left_out
        )
        return (
            f"An admin, not an automatic rule, left out {counted(self.left_out, 'worker')}: "
            f"{'; '.join(reasons)}{several}."
        )


def crowd_of(data: StudyData) -> Crowd | None:
    workers = [voter for voter in data.voters if voter.is_worker]
    if not workers and not data.workers_deleted:
        return None
    left_out = [worker for worker in workers if worker.excluded]
    doubts = Counter(doubt for worker in left_out for doubt in worker.left_out_for)
    return Crowd(
        workers=len(workers),
        left_out=len(left_out),
        left_out_for={doubt.value: doubts[doubt] for doubt in Doubt if doubts[doubt]},
        left_out_unflagged=sum(not worker.left_out_for for worker in left_out),
        deleted=data.workers_deleted,
        check_kinds=list(data.check_kinds),
    )
