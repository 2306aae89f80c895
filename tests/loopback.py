"""A web server on loopback whose answers a test sets, for the code that fetches."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from scoring.fetch.client import Client


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        self.server.requests.append(self)
        answers = self.server.answers.get(url.path, [404])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        with suppress(OSError):
            if callable(answer):
                answer(self)
            elif isinstance(answer, bytes):
                self.answer(200, answer)
            else:
                status, headers = answer if isinstance(answer, tuple) else (answer, {})
                self.answer(status, b"", headers)

    def do_HEAD(self):
        self.answer(self.server.head_status, b"")

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@contextmanager
def loopback_server(tls=None):
    """`answers[path]` is a list, of which the last repeats: a body, a status, (status, headers) or
    a function.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answers, server.requests = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def skip_waits(monkeypatch):
    """Makes every client's pauses pass at once, and returns the list of their lengths in whole
    seconds.
    """
    waits = []

    def wait(client, seconds):
        client._not_before.clear()
        if seconds > 0:
            waits.append(round(seconds + 0.4))

    monkeypatch.setattr(Client, "_wait", wait)
    return waits
