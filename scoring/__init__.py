"""Score tag rankings by exact match: MRR, S@k and P@k, and HARRISON's precision, recall and
accuracy.

The names in `__all__` are the public API. They are imported when first used, since they need numpy
and much of the package does not.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scoring.core.evaluation import InputWarning, Scores, compute_metrics, evaluate
    from scoring.core.matrix import run_from_matrix
    from scoring.core.runs import Gold, Run
    from scoring.errors import InputError
    from scoring.read.gold import read_gold
    from scoring.read.runs import read_run

__all__ = [
    "Gold",
    "InputError",
    "InputWarning",
    "Run",
    "Scores",
    "compute_metrics",
    "evaluate",
    "read_gold",
    "read_run",
    "run_from_matrix",
]

_MODULES = {
    "InputError": "errors",
    "read_gold": "read.gold",
    "read_run": "read.runs",
    "run_from_matrix": "core.matrix",
    **dict.fromkeys(("Gold", "Run"), "core.runs"),
    **dict.fromkeys(("InputWarning", "Scores", "compute_metrics", "evaluate"), "core.evaluation"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(f"scoring.{_MODULES[name]}"), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
