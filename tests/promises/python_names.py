"""The documented Python names, with their signatures and their results' attributes."""

import inspect
import tempfile
from collections.abc import Mapping
from pathlib import Path

import scoring
import scoring.baselines
from tests.promises.facts import literal

#: The manual says that these are not to be constructed, or gives no constructor.
NO_SIGNATURE = {"Gold", "Run", "Scores", "InputWarning"}
BASES = (ValueError, UserWarning, dict, Mapping)
PHOTO_FIELDS = (
    "id place image_path image_url title description owner tags shown_tags gold_tags page_url "
    "licence topic split"
)


def python_names():
    record = {}
    for module in (scoring, scoring.baselines):
        for name in module.__all__:
            record[f"{module.__name__}.{name}"] = set(_definition_facts(name, module))
    for subject, (value, attributes) in _examples().items():
        found = {f"has .{name}" for name in attributes.split() if hasattr(value, name)}
        record.setdefault(subject, set()).update(found)
    return record


def _definition_facts(name, module):
    definition = getattr(module, name)
    if inspect.isclass(definition):
        yield from (f"is a {base.__name__}" for base in BASES if issubclass(definition, base))
    if name in NO_SIGNATURE:
        return
    for position, parameter in enumerate(inspect.signature(definition).parameters.values(), 1):
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        if parameter.kind != parameter.POSITIONAL_ONLY:
            yield f"takes {parameter.name}="
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"argument {position} is {parameter.name}"
        if parameter.default is parameter.empty:
            yield f"needs {parameter.name}"
        elif not callable(parameter.default):
            yield f"{parameter.name} defaults to {literal(parameter.default)}"


def _examples():
    """By subject: an object as a user gets it, and the attributes to look for."""
    baselines = scoring.baselines
    photos = {f"p{n}": ["sea", "sun", f"tag{n % 2}", f"tag{n % 3 + 2}"] for n in range(12)}
    tuning = baselines.tune(photos, ["vote"], training=list(photos)[:6], grid={"m": [2, 3]})
    sample = baselines.sample(photos, 6)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tags.json")
        path.write_text('{"p1": ["sea"]}')
        gold, run = scoring.read_gold(path), scoring.read_run(path)
    strategy = baselines.Strategy("vote+", m=2, ks=2, kd=1, kr=1, log_base=3)
    return {
        "scoring.Gold": (gold, "name notes warnings"),
        "scoring.Run": (run, "name notes warnings"),
        "scoring.Scores": (scoring.evaluate(gold=gold, run=run), "photos per_photo warnings"),
        "scoring.InputError": (scoring.InputError("problem"), "file line problem"),
        "scoring.baselines.PhotoRecord": (baselines.PhotoRecord("p1"), PHOTO_FIELDS),
        "scoring.baselines.Strategy": (strategy, "name m ks kd kr log_base parameters"),
        "scoring.baselines.recommend()": (
            baselines.recommend(photos, ["vote"]),
            "runs provenance notes warnings",
        ),
        "scoring.baselines.tune()": (
            tuning,
            "best defaults trials recommendations photos objective against notes warnings",
        ),
        "scoring.baselines.tune().trials[]": (tuning.trials[0], "strategy scores objective judged"),
        "scoring.baselines.sample()": (sample, "photos classes topics notes warnings"),
        "scoring.baselines.sample().classes[]": (
            sample.classes[0],
            "tag_class available train test",
        ),
    }
