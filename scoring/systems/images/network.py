"""Running a frozen model. This is the only file that imports torch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from textwrap import shorten
from typing import Any

import torch
import transformers
from PIL import Image

from scoring.errors import InputError, printable, quoted, some
from scoring.systems.images.cache import Vectors
from scoring.systems.images.choices import AUTO
from scoring.systems.images.locating import Model

#: One image, as its model takes it.
Prepared = dict[str, torch.Tensor]

#: On a CPU, small batches stay in the processor's cache and are faster than large ones.
_CPU_BATCH, _GPU_BATCH = 4, 64
_MOST_LANES = 16
_SAFELY: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


def find_device(name: str) -> torch.device:
    gpu = torch.accelerator.current_accelerator(check_available=True)
    offered = ["cpu"]
    if gpu:
        offered += [gpu.type, *(f"{gpu.type}:{n}" for n in range(torch.accelerator.device_count()))]
    if name == AUTO:
        return gpu or torch.device("cpu")
    if name not in offered:
        raise InputError(
            f"torch has no device {quoted(name)} on this machine. "
            f"Use one of {', '.join([AUTO, *offered])}."
        )
    return torch.device(name)


class Network:
    def __init__(self, model: Model, device: str) -> None:
        self._model, self.device = model, find_device(device)
        self.batch = _CPU_BATCH if self.device.type == "cpu" else _GPU_BATCH
        with self._explained("loaded"):
            network, report = transformers.AutoModel.from_pretrained(
                model.folder,
                use_safetensors=True,
                dtype=torch.float32,
                output_loading_info=True,
                **_SAFELY,
            )
            self._processor = transformers.AutoImageProcessor.from_pretrained(
                model.folder, **_SAFELY
            )
            self._network = network.eval().to(self.device, memory_format=torch.channels_last)
        # What a file lacks is filled with random numbers. A classifier such as ViT's has no pooler.
        self._has_pooler = not report["missing_keys"]
        if lacking := sorted(key for key in report["missing_keys"] if "pooler." not in key):
            raise InputError(
                f"The model {quoted(model.name)} lacks the weights {some(lacking)}. "
                "Use a complete model."
            )

    @contextmanager
    def lanes(self) -> Iterator[int]:
        """How many batches to run at once, in threads that start after this.

        Cores that each have a batch of their own do not wait for each other after every layer.
        """
        threads = torch.get_num_threads()
        lanes = min(threads, _MOST_LANES) if self.device.type == "cpu" else 1
        torch.set_num_threads(threads // lanes)
        try:
            yield lanes
        finally:
            torch.set_num_threads(threads)

    def prepare(self, picture: Image.Image) -> Prepared:
        """Any thread may call this."""
        return dict(self._processor(images=[picture], return_tensors="pt"))

    def images(self, batch: Sequence[Prepared]) -> Vectors:
        """What the network gives just before its own classifier, or its image embedding."""
        with self._explained("run"), torch.inference_mode():
            given = {key: torch.cat([one[key] for one in batch]) for key in batch[0]}
            run = getattr(self._network, "get_image_features", self._network)
            output = run(**{key: value.to(self.device) for key, value in given.items()})
            if self._has_pooler and output.get("pooler_output") is not None:
                return self._checked(output.pooler_output)
            return self._checked(output.last_hidden_state[:, 0])

    def texts(self, batch: Sequence[str]) -> Vectors:
        # SigLIP was trained on texts that are padded to their full length, with no mask.
        length = self._network.config.text_config.max_position_embeddings
        with self._explained("run"), torch.inference_mode():
            tokens = self._tokenizer(
                list(batch),
                padding="max_length",
                truncation=True,
                max_length=length,
                return_tensors="pt",
            )
            output = self._network.get_text_features(input_ids=tokens.input_ids.to(self.device))
            return self._checked(output.pooler_output)

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = transformers.AutoTokenizer.from_pretrained(self._model.folder, **_SAFELY)
        # Without its files, a tokenizer is made that knows no word.
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise ValueError("its tokenizer’s files are missing")
        return tokenizer

    def _checked(self, features: torch.Tensor) -> Vectors:
        if not features.isfinite().all():
            raise ValueError("it gives values that are not numbers")
        vectors: Vectors = features.flatten(1).cpu().numpy()
        return vectors

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        """Silence the library's remarks, and turn its errors into one that a user can act on."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            yield
        except torch.OutOfMemoryError:
            raise InputError(
                f"The device {self.device} has too little free memory for "
                f"{quoted(self._model.name)}. Use a smaller model, or the device cpu."
            ) from None
        except Exception as error:  # A model's settings can fail in any way, deep in the library.
            cause = str(error).replace(str(self._model.folder), self._model.name)
            raise InputError(
                f"The model {quoted(self._model.name)} cannot be {verb}: "
                f"{printable(shorten(cause, 300)).rstrip('.')}. "
                "Use an image model of transformers or timm."
            ) from error
