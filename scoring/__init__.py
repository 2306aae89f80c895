"""Score tag rankings by exact match: MRR, S@k and P@k, and HARRISON's precision, recall and accuracy.

The names in `__all__` are the public API. They are imported when first used, since they need numpy and much of the
package does not.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scoring.errors import InputError
    from scoring.evaluation import InputWarning, Scores, compute_metrics, evaluate
    from scoring.files.gold import read_gold
    from scoring.files.runs import read_run
    from scoring.matrix import run_from_matrix
    from scoring.runs import Gold, Run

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
    "read_gold": "files.gold",
    "read_run": "files.runs",
    "run_from_matrix": "matrix",
    **dict.fromkeys(("Gold", "Run"), "runs"),
    **dict.fromkeys(("InputWarning", "Scores", "compute_metrics", "evaluate"), "evaluation"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(f"scoring.{_MODULES[name]}"), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
