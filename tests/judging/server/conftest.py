import http.client
from contextlib import closing

import pytest

from tests.servers import free_port


@pytest.fixture
def s3():
    """A local S3-compatible server with the bucket `tags`."""
    from moto.server import ThreadedMotoServer

    port = free_port()

    def ask(method, path):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as client:
            client.request(method, path)
            return client.getresponse().read().decode()

    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    ask("PUT", "/tags")
    server.url, server.listing = (
        f"http://key:se%2Fcret@127.0.0.1:{port}/tags/lab",
        lambda: ask("GET", "/tags"),
    )
    yield server
    server.stop()
