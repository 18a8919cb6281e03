"""The controller's end of the channel to a worker. Through it, a remote machine starts and stops clusters."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kubematrix.backends.pool import Started
from kubematrix.model.spec import Spec
from kubematrix.plugin import messages


class Link:
    def __init__(self, channel: Any, problems: list[str]) -> None:
        self.channel, self._problems = channel, problems
        self.collected: messages.Collected | None = None
        self.on_message: Callable[[messages.Message], None] = lambda _: None
        """Gets those that are not about a remote machine's clusters, in execnet's thread."""
        self._starting: dict[str, Callable[[Started], None]] = {}
        self._stopping: dict[str, tuple[Path | None, Callable[[], None]]] = {}
        channel.setcallback(self._receive)

    def start(self, spec: Spec, done: Callable[[Started], None]) -> None:
        self._starting[spec.key] = done
        self.send(messages.StartCluster(spec))

    def stop(
        self, key: str, *, logs: Path | None, keep: bool, done: Callable[[], None], check: Path | None = None
    ) -> None:
        self._stopping[key] = logs or check, done
        self.send(messages.StopCluster(key, logs is not None, keep, check is not None))

    def send(self, message: messages.Message) -> None:
        with suppress(OSError):  # the worker has crashed, which xdist reports
            self.channel.send(messages.encode(message))

    def _receive(self, data: bytes) -> None:
        match message := messages.decode(data):
            case messages.Collected():
                self.collected = message
            case messages.Problem(text):
                if text not in self._problems:  # each worker may meet the same one
                    self._problems.append(text)
            case messages.ClusterStarted(started):
                self._starting.pop(started.key)(started)
            case messages.ClusterStopped(key, logs, problems):
                folder, done = self._stopping.pop(key)
                self._problems += problems
                try:
                    for name, text in logs.items() if folder else ():
                        assert folder
                        folder.mkdir(parents=True, exist_ok=True)
                        (folder / re.sub(r"[^\w.-]|^\.", "_", name)).write_text(text, encoding="utf-8")
                except OSError as error:
                    self._problems.append(f"a remote cluster's logs could not be saved: {error}")
                done()
            case _:
                self.on_message(message)
