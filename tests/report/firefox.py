"""Starts a stock Firefox, and speaks WebDriver BiDi to it. Playwright needs commands that Firefox ESR lacks."""

import json
import os
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import websocket

from kubematrix.client.waiting import poll

SECONDS = 120
# Its remote agent turns updates and telemetry off by itself. With no names resolved, nothing else gets out either.
QUIET = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "browser.region.network.url": "",
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "extensions.systemAddon.update.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.navigation.locationChangeRateLimit.count": 0,
    "dom.navigation.navigationRateLimit.count": 0,
}


class Session:
    def __init__(self, socket):
        self._socket, self._number = socket, 0
        self.errors = []
        """What pages have logged as errors."""
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self._number += 1
        self._socket.send(json.dumps({"id": self._number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != self._number:
            if message.get("method") == "log.entryAdded" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", f"{method}: {message.get('message')}"
        return message["result"]


@contextmanager
def firefox(path):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile = Path(folder)
        settings = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in QUIET.items()]
        (profile / "user.js").write_text("".join(settings))
        process = subprocess.Popen(
            [path, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0", "about:blank"],
            env=os.environ | {"HOME": folder, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1", "MOZ_CRASHREPORTER_DISABLE": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            port = poll("Firefox to listen", lambda: _port(process, profile), seconds=SECONDS)
            options = {"timeout": SECONDS, "suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            with closing(websocket.create_connection(f"ws://127.0.0.1:{port}/session", **options)) as socket:
                yield Session(socket)
        finally:
            process.kill()  # its other processes end with it
            process.wait()


def _port(process, profile):
    assert process.poll() is None, f"Firefox exited with {process.returncode}"
    with suppress(FileNotFoundError, ValueError):
        return json.loads((profile / "WebDriverBiDiServer.json").read_text())["ws_port"]
