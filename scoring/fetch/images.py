"""Downloads many images, a few at a time."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from scoring.errors import InputError
from scoring.fetch.client import Client, FetchError

MAX_MEGABYTES = 50
SECONDS = 60
THREADS = 4
#: Requests to one host.
PER_SECOND = 4

Copy = TypeVar("Copy")


def fetch_images(
    urls: Iterable[str],
    convert: Callable[[Path], Copy],
    *,
    megabytes: float = MAX_MEGABYTES,
    seconds: float = SECONDS,
    per_second: float = PER_SECOND,
    allow_private: bool = False,
) -> Iterator[tuple[str, Copy | FetchError]]:
    """For each address, once it is done: what `convert` makes of its file, or why that failed."""
    client = Client(
        max_bytes=int(megabytes * 1e6),
        seconds=seconds,
        allow_private=allow_private,
        interval=1 / per_second,
    )

    def read(body: bytes, final_url: str) -> Copy:
        # Flickr redirects a deleted photo to a picture of a notice, with HTTP 200.
        if urlsplit(final_url).path.rpartition("/")[2].startswith("photo_unavailable"):
            raise FetchError("the photo is no longer available.")
        with tempfile.TemporaryDirectory(prefix="tagpool-") as folder:
            path = Path(folder, "image")
            path.write_bytes(body)
            try:
                return convert(path)
            except InputError as error:
                raise FetchError(error.problem) from None

    def fetch(url: str) -> tuple[str, Copy | FetchError]:
        try:
            return url, client.get(url, read)
        except FetchError as error:
            # The traceback would keep the download in memory.
            return url, FetchError(str(error))

    waiting = iter(urls)
    with ThreadPoolExecutor(THREADS) as pool:
        try:
            running = {pool.submit(fetch, url) for url in islice(waiting, THREADS)}
            while running:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                running |= {pool.submit(fetch, url) for url in islice(waiting, len(done))}
                yield from (future.result() for future in done)
        finally:
            client.close()
