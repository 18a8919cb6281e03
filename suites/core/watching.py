"""A watch that stays open while the test acts, and is read afterwards."""

import json
import time
from contextlib import contextmanager

import urllib3

from kubematrix.testing import dig, scaled

SECONDS = 45


@contextmanager
def watching(api, path, **params):
    """Yields a `Watch` once the server has taken it. `params` are the request's, such as labelSelector."""
    with api.stream(path, params={"watch": "true", **params}, seconds=SECONDS, obey_retry_after=True) as response:
        assert response.status == 200, f"a watch of {path} should be taken, but got {response.status}"
        yield Watch(path, response)


class Watch:
    def __init__(self, path, response):
        self._path, self._response, self._unread = path, response, b""
        self.events = []

    def until(self, what, done):
        """Reads until `done` accepts the events so far, and returns them. It fails the test if that never is."""
        deadline = time.monotonic() + scaled(SECONDS)
        while not done(self.events):
            event = self._next() if time.monotonic() < deadline else None
            assert event, f"the watch of {self._path} should report {what}, but reported only {steps(self.events)}"
            assert event["type"] != "ERROR", f"the watch of {self._path} should report {what}, but ended with {event}"
            self.events.append(event)
        return self.events

    def through(self, change, name):
        """The events up to the first of this type, as "DELETED", for the object of this name."""
        return self.until(f"{name} as {change}", lambda events: (change, name) in steps(events))

    def _next(self):
        while b"\n" not in self._unread:
            try:
                piece = self._response.read1(1 << 16)
            except urllib3.exceptions.ReadTimeoutError:
                return None
            if not piece:
                return None
            self._unread += piece
        line, _, self._unread = self._unread.partition(b"\n")
        return json.loads(line)


def steps(events):
    """Each event's type, with its object's name."""
    return [(event["type"], dig(event, "object.metadata.name")) for event in events]
