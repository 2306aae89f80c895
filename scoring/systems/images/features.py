"""The features of photos' images and of tags: from the cache, and else from the model."""

import hashlib
import io
import os
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeVar

import numpy as np
from PIL import Image

from scoring.core.records import PhotoRecord
from scoring.errors import InputError, counted, quoted, some
from scoring.read.images import decode
from scoring.support.progress import Progress, silent
from scoring.systems.images.cache import Vectors, open_cache
from scoring.systems.images.choices import AUTO, require_extra

if TYPE_CHECKING:
    from scoring.systems.images.locating import Model
    from scoring.systems.images.network import Network, Prepared

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Twice what the largest common models look at.
_SIDE = 1024
#: Models scale the shorter side up, so a thin strip would take gigabytes.
_LONGEST_RATIO = 10
_THREADS = min(16, os.cpu_count() or 1)
_TEXT_BATCH = 16


def open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


@dataclass(frozen=True)
class Features:
    #: By photo id, for the photos with a sound image. Those with the same image share a row.
    rows: dict[str, int]
    #: In an order that depends on the images' content alone.
    vectors: Vectors


@dataclass(frozen=True)
class _Batch:
    keys: list[str]
    vectors: Vectors
    #: By the key of each broken image.
    problems: dict[str, str]


@dataclass
class Extractor:
    """Computes features for one piece of work, and collects what its user should be told."""

    cache: Path
    device: str = AUTO
    progress: Progress = silent
    #: Opens a photo's `image_path`, in any thread.
    open_image: Callable[[Path], IO[bytes]] = open_file

    notes: list[str] = field(default_factory=list, init=False)
    #: By photo id: why it was skipped.
    problems: dict[str, str] = field(default_factory=dict, init=False)
    _addresses: list[str] = field(default_factory=list, init=False)
    _loaded: "tuple[Model, Network] | None" = field(default=None, init=False)

    def __post_init__(self) -> None:
        require_extra()
        if self.device != AUTO:
            from scoring.systems.images.network import find_device

            find_device(self.device)

    def model(self, name: str, *, needs_text: bool) -> "Model":
        from scoring.systems.images.locating import locate

        return locate(name, needs_text=needs_text, progress=self.progress)

    def digests(self, photos: Sequence[PhotoRecord]) -> dict[str, list[PhotoRecord]]:
        """The photos that have an image file, by the SHA-256 of its content."""
        self._addresses = [each.id for each in photos if each.image_url and not each.image_path]
        found: dict[str, list[PhotoRecord]] = {}
        with closing(_in_threads(self._digest, photos, ahead=4 * _THREADS)) as digests:
            for done, (photo, digest) in enumerate(digests, 1):
                if isinstance(digest, InputError):
                    self.problems[photo.id] = digest.problem
                else:
                    found.setdefault(digest, []).append(photo)
                self.progress("Reading images", done, len(photos))
        self._require_some(found)
        return found

    def images(self, photos: dict[str, list[PhotoRecord]], models: Sequence["Model"]) -> Features:
        """Of the result of `digests`. Several models' features stand side by side."""
        keys = sorted(photos)
        for model in models:
            broken = self._compute({key: photos[key] for key in keys}, model)
            keys = [key for key in keys if key not in broken]
            self._require_some(keys)
        parts = []
        for model in models:
            with open_cache(self.cache, model.fingerprint) as cache:
                parts.append(cache.vectors(keys))
        rows = {photo.id: row for row, key in enumerate(keys) for photo in photos[key]}
        return Features(rows, np.hstack(parts) if len(parts) > 1 else parts[0])

    def texts(self, texts: Sequence[str], model: "Model") -> Vectors:
        with open_cache(self.cache, model.fingerprint) as cache:
            missing = [text for text in dict.fromkeys(texts) if cache.lacks(f"text:{text}")]
            for start in range(0, len(missing), _TEXT_BATCH):
                network, batch = self._network(model), missing[start : start + _TEXT_BATCH]
                self.progress(f"Reading tags on {network.device}", start, len(missing))
                cache.add([f"text:{text}" for text in batch], network.texts(batch))
            return cache.vectors([f"text:{text}" for text in texts])

    def release(self) -> None:
        """Give back the memory of the model that ran last."""
        self._loaded = None

    def warnings(self) -> list[str]:
        warnings = []
        if self.problems:
            skipped = counted(len(self.problems), "photo")
            warnings.append(f"Skipped {skipped} without a usable image: {some(self.problems)}.")
        if self._addresses:
            warnings.append(
                f"{counted(len(self._addresses), 'image is', 'images are')} given only as a URL. "
                "Make local copies with `tagpool fetch_images`, then run this again."
            )
        return warnings

    def listed_problems(self) -> list[str]:
        return [f"Photo {quoted(key, 200)}: {problem}" for key, problem in self.problems.items()]

    def _compute(self, photos: dict[str, list[PhotoRecord]], model: "Model") -> set[str]:
        """Fill the cache, a batch at a time. Returns the digests of the images that are broken."""
        broken = set()
        with open_cache(self.cache, model.fingerprint) as cache:
            missing = [key for key in photos if cache.lacks(key)]
            note = f"{model.name}: {counted(len(photos) - len(missing), 'image')} from the cache"
            if not missing:
                self.notes.append(f"{note}, so none was computed.")
                return set()
            network, start = self._network(model), time.monotonic()
            stage = f"Running {model.name} on {network.device}"
            done = 0
            self.progress(stage, done, len(missing))
            with closing(self._batches(network, {key: photos[key][0] for key in missing})) as made:
                for batch in made:
                    if batch.keys:
                        cache.add(batch.keys, batch.vectors)
                    for key, problem in batch.problems.items():
                        broken.add(key)
                        self.problems |= {each.id: problem for each in photos[key]}
                    done += len(batch.keys) + len(batch.problems)
                    self.progress(stage, done, len(missing))
        computed = len(missing) - len(broken)
        speed = computed / max(time.monotonic() - start, 0.001)
        self.notes.append(
            f"{note}, and {computed:,} computed on {network.device} at {speed:,.1f} a second."
        )
        return broken

    def _batches(
        self, network: "Network", photos: dict[str, PhotoRecord]
    ) -> Generator[_Batch, None, None]:
        """Some threads decode the images, and others run the model on them."""

        def prepare(key: str) -> "Prepared":
            return network.prepare(self._picture(photos[key]))

        def run(given: dict[str, "Prepared | InputError"]) -> _Batch:
            sound = {key: each for key, each in given.items() if not isinstance(each, InputError)}
            bad = {key: each.problem for key, each in given.items() if isinstance(each, InputError)}
            vectors = network.images(list(sound.values())) if sound else np.empty(0, np.float32)
            return _Batch(list(sound), vectors, bad)

        with (
            network.lanes() as lanes,
            closing(_in_threads(prepare, photos, ahead=2 * network.batch)) as prepared,
        ):
            batches = iter(lambda: dict(islice(prepared, network.batch)), {})
            with closing(_in_threads(run, batches, ahead=lanes, threads=lanes)) as results:
                for _, result in results:
                    if isinstance(result, InputError):
                        raise result
                    yield result

    def _network(self, model: "Model") -> "Network":
        if not self._loaded or self._loaded[0] != model:
            self.release()
            self.progress(f"Loading {model.name}", 0, None)
            from scoring.systems.images.network import Network

            self._loaded = model, Network(model, self.device)
        return self._loaded[1]

    def _content(self, photo: PhotoRecord) -> bytes:
        if not photo.image_path:
            only_url = "its image is given only as a URL."
            raise InputError(only_url if photo.image_url else "it has no image.")
        try:
            with self.open_image(photo.image_path) as file:
                return file.read()
        except FileNotFoundError:
            raise InputError("the image file is missing.") from None
        except OSError as error:
            raise InputError(f"the image cannot be opened: {error.strerror}.") from None

    def _digest(self, photo: PhotoRecord) -> str:
        return hashlib.sha256(self._content(photo)).hexdigest()

    def _picture(self, photo: PhotoRecord) -> Image.Image:
        picture = decode(io.BytesIO(self._content(photo)), _SIDE)
        width, height = (min(side, _LONGEST_RATIO * min(picture.size)) for side in picture.size)
        left, top = (picture.width - width) // 2, (picture.height - height) // 2
        return picture.crop((left, top, left + width, top + height))

    def _require_some(self, usable: Collection[str]) -> None:
        if not usable:
            remedy = self.warnings()[1:] or ["Import the photos with their images."]
            first = self.listed_problems()[:1]
            raise InputError(" ".join(["No photo has a usable image.", *first, *remedy]))


def _in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], ahead: int, threads: int = _THREADS
) -> Generator[tuple[Item, Result | InputError], None, None]:
    """Each item with its result or its refusal, in order. Only `ahead` results wait in memory."""

    def attempt(item: Item) -> tuple[Item, Result | InputError]:
        try:
            return item, function(item)
        except InputError as error:
            return item, error

    waiting: deque[Future[tuple[Item, Result | InputError]]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            waiting.append(pool.submit(attempt, item))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
