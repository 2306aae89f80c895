"""Firefox and WebKit, which Playwright drives only in builds of its own, through WebDriver.

Both take the same commands: WebKitGTK's driver over HTTP, and Firefox over its Marionette socket.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
import requests

from tests.servers import free_port

KEYS = {"Enter": "\ue007"}
#: Each of WebDriver's commands as Marionette names it, and its path in a session.
PATHS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
}


class Browser:
    def __init__(self, send):
        self.send = send

    def open(self, url):
        self.send("Navigate", {"url": url})

    def evaluate(self, expression, *arguments):
        """`$` and `$$` find elements, and `arguments` holds the arguments."""
        finders = "const $$ = s => [...document.querySelectorAll(s)], $ = s => $$(s)[0];"
        script = f"{finders} return {expression}"
        return self.send("ExecuteScript", {"script": script, "args": arguments})

    def until(self, expression, *arguments):
        return eventually(lambda: self.evaluate(expression, *arguments), expression)

    def press(self, *keys):
        strokes = [
            {"type": kind, "value": KEYS.get(key, key)}
            for key in keys
            for kind in ("keyDown", "keyUp")
        ]
        self.send("PerformActions", {"actions": [{"type": "key", "id": "k", "actions": strokes}]})

    def click(self, selector, *, times=1):
        self.until("!$('html.between-taps')")
        box = self.until("$(arguments[0])?.getBoundingClientRect().toJSON()", selector)
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        click = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        moves = [{"type": "pointerMove", "x": x, "y": y}, *click * times]
        self.send("PerformActions", {"actions": [{"type": "pointer", "id": "m", "actions": moves}]})


def eventually(attempt, what):
    deadline = time.monotonic() + 60
    while not (result := attempt()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.05)
    return result


def installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        f"no browser: install {names[0]}"
    )


@contextmanager
def running(command, home, port, **env):
    """The command, once it listens on the port. All that it has started ends with it."""

    def listening():
        assert process.poll() is None, (home / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), **env}
    env["DBUS_SESSION_BUS_ADDRESS"] = env["DBUS_SYSTEM_BUS_ADDRESS"] = "disabled:"
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        eventually(listening, command[0])
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextmanager
def firefox(home, size):
    program, port = installed("firefox-esr", "firefox"), free_port()
    with socket.socket() as dead_end:
        # Whatever Firefox wants from its makers goes to a proxy that never answers.
        dead_end.bind(("127.0.0.1", 0))
        preferences = {"marionette.port": port, "network.proxy.type": 1}
        for scheme in ("http", "ssl"):
            preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
            preferences[f"network.proxy.{scheme}_port"] = dead_end.getsockname()[1]
        for name in ("proxy.allow_bypass", "proxy.failover_direct", "connectivity-service.enabled"):
            preferences[f"network.{name}"] = False
        lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in preferences.items()]
        (home / "user.js").write_text("\n".join(lines))
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", home]
        with (
            running(command, home, port),
            socket.create_connection(("127.0.0.1", port), timeout=120) as connection,
            connection.makefile("rb") as answers,
        ):

            def receive():
                length = b"".join(iter(lambda: answers.read(1) or b":", b":"))
                return json.loads(answers.read(int(length)))

            def send(name, body):
                message = json.dumps([0, 1, f"WebDriver:{name}", body]).encode()
                connection.sendall(b"%d:%b" % (len(message), message))
                *_, error, result = receive()
                assert not error, error
                return result.get("value")

            receive()
            send("NewSession", {})
            send("SetWindowRect", size)
            yield Browser(send)


@contextmanager
def webkit(home, size):
    port = free_port()
    command = [installed("xvfb-run"), "-a", installed("WebKitWebDriver"), f"--port={port}"]
    quiet = {"NO_AT_BRIDGE": "1", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with running(command, home, port, **quiet), requests.Session() as http:
        http.trust_env = False

        def post(path, body):
            answer = http.post(f"http://127.0.0.1:{port}/{path}", json=body, timeout=120)
            assert answer.ok, answer.text
            return answer.json()["value"]

        session = "session/" + post("session", {"capabilities": {}})["sessionId"]
        post(f"{session}/window/rect", size)
        yield Browser(lambda name, body: post(f"{session}/{PATHS[name]}", body))
