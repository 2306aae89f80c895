"""How systems are compared, in `score` and in a study's report."""

from dataclasses import dataclass

from scoring.support.options import Options, option


@dataclass(frozen=True)
class ComparisonOptions(Options):
    baseline: str | None = option(
        None,
        "Compare each system with this one. By default all pairs are compared.",
        label="Compare",
        metavar="SYSTEM",
    )
    test: str = option(
        "t",
        "How to tell whether a difference is more than chance.",
        choices={"t": "Paired t-test", "randomization": "Paired randomization test"},
    )
    draws: int = option(
        10_000,
        "How often the randomization test draws.",
        label="Randomization draws",
        least=1,
        most=1_000_000,
    )
    seed: int = option(0, "The same seed gives the same randomization draws.", least=0)
    detect: float = option(
        0.05,
        "The report says how many photos it takes to detect this difference.",
        label="Difference to detect",
        metavar="SIZE",
        least=0.0001,
        most=1,
    )
