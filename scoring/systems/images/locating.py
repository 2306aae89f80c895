"""Finding a model's files, in a folder or on the Hugging Face hub, and refusing unsafe ones."""

import hashlib
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import (
    DryRunError,
    HfHubHTTPError,
    HFValidationError,
    LocalEntryNotFoundError,
)
from tqdm import tqdm

from scoring.errors import InputError, printable, quoted
from scoring.support.progress import Progress
from scoring.systems.images.choices import DEFAULT_MODEL

_CONFIG = "config.json"
_WEIGHTS = ["model.safetensors", "model-*-of-*.safetensors"]
#: All that is ever downloaded: weights, settings and a tokenizer's vocabulary.
_FILES = [*_WEIGHTS, "*.json", "*.model", "merges.txt", "vocab.txt"]
_WITH_TEXT = ("siglip", "siglip2", "clip")
#: Settings with which transformers or timm would fetch code, or open a file of another kind.
_UNSAFE_KEYS = ("auto_map", "checkpoint_path", "quantization_config", "transformers_weights")
_MAY_NAME_A_REPOSITORY = ("implementation", "architecture")


@dataclass(frozen=True)
class Model:
    #: For reports, so of a folder it is only the last part.
    name: str
    folder: Path
    revision: str = ""

    @cached_property
    def fingerprint(self) -> str:
        """Of the files' content, so that a folder with new weights is another model."""
        digest = hashlib.sha256()
        for path in sorted(self.folder.iterdir()):
            if path.is_file() and _matches(path.name, _FILES):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def __str__(self) -> str:
        if self.revision:
            return f"{self.name} (revision {self.revision[:7]})"
        return f"{self.name} (a local model, fingerprint {self.fingerprint[:7]})"


def locate(name: str, *, needs_text: bool, progress: Progress) -> Model:
    """A folder goes before a model of the same name on the hub."""
    progress("Finding the model", 0, None)
    try:
        if (folder := Path(name).expanduser()).is_dir():
            model = Model(printable(folder.absolute().name), folder)
        elif folder.is_file():
            raise _refusal(name, "this is a file. Give the folder that holds the model.")
        else:
            folder = _from_hub(name, needs_text, progress)
            model = Model(name, folder, revision=folder.name)
        _check_names(name, [path.name for path in folder.iterdir()])
        _check_config(name, folder / _CONFIG, needs_text)
    except HFValidationError:
        raise _refusal(
            name, f"there is no such folder. Give a folder, or a name such as {DEFAULT_MODEL}."
        ) from None
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise _refusal(name, f"its files could not be had ({cause}). Try again.") from error
    return model


class _NoBar(tqdm):  # type: ignore[type-arg]
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        keywords["disable"] = True
        super().__init__(*arguments, **keywords)


def _from_hub(name: str, needs_text: bool, progress: Progress) -> Path:
    wanted: dict[str, Any] = {"allow_patterns": _FILES, "ignore_patterns": ["*/*"]}
    try:
        files = snapshot_download(name, dry_run=True, tqdm_class=_NoBar, **wanted)
    except DryRunError as error:
        try:
            return Path(snapshot_download(name, local_files_only=True, **wanted))
        except LocalEntryNotFoundError:
            raise _not_to_be_had(name, error.__cause__) from None
    _check_names(name, [file.filename for file in files])
    _check_config(name, Path(hf_hub_download(name, _CONFIG)), needs_text)
    if size := sum(file.file_size for file in files if file.will_download):
        stage = f"Downloading {name} ({max(size / 1e6, 1):,.0f} MB)"
        # A command shows a stage only once it has lasted a while.
        print(f"{stage}.", file=sys.stderr, flush=True)
        progress(stage, 0, None)
    return Path(snapshot_download(name, tqdm_class=None if size else _NoBar, **wanted))


def _not_to_be_had(name: str, cause: BaseException | None) -> InputError:
    if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
        return _refusal(
            name,
            "there is no such folder, and the Hugging Face hub does not give a model of this name "
            f"(HTTP {cause.response.status_code}). Check the name; a private model needs HF_TOKEN.",
        )
    return _refusal(
        name,
        "it has not been downloaded, and the Hugging Face hub cannot be reached. "
        "Go online once, or give a folder that holds the model.",
    )


def _check_names(name: str, files: list[str]) -> None:
    if _CONFIG not in files:
        raise _refusal(name, f"it has no {_CONFIG}. Give a model of transformers or timm.")
    if not any(_matches(file, _WEIGHTS) for file in files):
        raise _refusal(
            name,
            "it has no model.safetensors. Weights in other formats can run code when they are "
            "loaded, so Tagpool does not open them. Convert them, or use another model.",
        )


def _check_config(name: str, path: Path, needs_text: bool) -> None:
    def checked(settings: dict[str, Any]) -> dict[str, Any]:
        for key, value in settings.items():
            is_remote = any(part in key for part in _MAY_NAME_A_REPOSITORY) and "/" in str(value)
            if key in _UNSAFE_KEYS or is_remote:
                raise _refusal(
                    name,
                    f"its {_CONFIG} asks for code or files from elsewhere ({quoted(key)}), which "
                    "Tagpool does not load. Use a model that is built into transformers or timm.",
                )
        return settings

    try:
        config = json.loads(path.read_bytes(), object_hook=checked)
    except (json.JSONDecodeError, UnicodeDecodeError):
        config = None
    if not isinstance(config, dict):
        raise _refusal(name, f"its {_CONFIG} is damaged. Copy or download the model again.")
    if needs_text and config.get("model_type") not in _WITH_TEXT:
        raise _refusal(
            name,
            "it cannot compare an image with a tag. "
            f"Use a SigLIP or CLIP model, such as {DEFAULT_MODEL}.",
        )


def _matches(file: str, patterns: Iterable[str]) -> bool:
    return any(fnmatch(file, pattern) for pattern in patterns)


def _refusal(name: str, problem: str) -> InputError:
    return InputError(problem, file=f"The model {quoted(name, 200)}")
