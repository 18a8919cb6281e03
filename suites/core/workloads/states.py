"""Follows a namespace's objects of one kind, so that no passing state is missed and no wait has to poll."""

import threading
import time
from contextlib import contextmanager

from kubematrix.testing import ClusterError

_ROUND_SECONDS = 10
"""How long a watch can outlive its test."""


class Watch:
    """Within `with`. A state is the list of what `summarize` makes of each object, in the order of their arrival."""

    def __init__(self, namespace, kind, summarize):
        self._namespace, self._path, self._summarize = namespace, namespace.path(kind), summarize
        self._objects, self._forbidden, self._trouble, self._ended = {}, {}, None, False
        self.history = []
        """Each state, after the monotonic time at which it came."""

    def __enter__(self):
        listed = self._namespace.api.get(self._path).require()
        self._objects = {one["metadata"]["uid"]: self._summarize(one) for one in listed.get("items") or []}
        self._record()
        threading.Thread(target=self._follow, args=(listed["metadata"]["resourceVersion"],), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._ended = True

    def now(self):
        if self._trouble:
            raise self._trouble
        return self.history[-1][1]

    def ever(self):
        """Every form that any object has had, oldest first."""
        return list(dict.fromkeys(one for _, state in self.history[:] for one in state))

    def wait(self, what, done, seconds=60):
        return self._namespace.until(what, self.now, done, seconds=seconds)

    @contextmanager
    def never(self, what, is_wrong):
        """Within `with`, such a state fails the test. End it with a `wait`, which lets the watch catch up."""
        self._forbidden[what] = is_wrong
        yield
        del self._forbidden[what]
        self.now()

    def _record(self):
        state = list(self._objects.values())
        for what, is_wrong in self._forbidden.copy().items():
            assert not is_wrong(state), f"there must never be {what}, but a watch saw {state}"
        self.history.append((time.monotonic(), state))

    def _follow(self, version):
        try:
            while not self._ended:
                params = {"resourceVersion": version, "allowWatchBookmarks": "true"}
                for event in self._namespace.api.quiet.watch(self._path, params=params, seconds=_ROUND_SECONDS):
                    if self._ended:
                        return
                    version = self._take(event["type"], event["object"])
        except Exception as trouble:  # for the test's own thread to raise
            self._trouble = trouble

    def _take(self, change, thing):
        if change == "ERROR":
            raise ClusterError(f"the watch of {self._path} lost events: {thing.get('message')}")
        if change == "DELETED":
            self._objects.pop(thing["metadata"]["uid"], None)
        elif change != "BOOKMARK":
            self._objects[thing["metadata"]["uid"]] = self._summarize(thing)
        if change != "BOOKMARK":
            self._record()
        return thing["metadata"]["resourceVersion"]
