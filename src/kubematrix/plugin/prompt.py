"""A worker has no terminal, so its debugger talks through the controller's."""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import pytest

from kubematrix.plugin.messages import Message, Prompt, Typed

if TYPE_CHECKING:
    from kubematrix.plugin.display import Display
    from kubematrix.plugin.remote import Link


class WorkersEnd:
    """The debugger's standard input and output."""

    def __init__(self, send: Callable[[Message], None]) -> None:
        self._send, self._test, self._has_terminal = send, "", False
        self.typed: SimpleQueue[str] = SimpleQueue()

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._test = nodeid

    def pytest_enter_pdb(self, pdb: Any) -> None:
        pdb.stdin = pdb.stdout = self
        pdb.use_rawinput, pdb.nosigint = False, True

    def pytest_leave_pdb(self) -> None:
        if self._has_terminal:
            self._has_terminal = False
            self._send(Prompt("", "leaves"))

    def pytest_runtest_logfinish(self) -> None:
        self.pytest_leave_pdb()  # the user may have stepped to the end

    def write(self, text: str) -> int:
        heading = "" if self._has_terminal else f"\n>>> debugging {self._test}\n"
        self._has_terminal = True
        self._send(Prompt(heading + text.encode(errors="replace").decode(), "goes on"))
        return len(text)

    def flush(self) -> None:
        pass

    def readline(self) -> str:
        try:
            self._send(Prompt("", "reads"))
            return self.typed.get()
        except KeyboardInterrupt:  # pdb would only ask again, while the controller is ending the run
            pytest.exit("interrupted in the debugger")


class ControllersEnd:
    """Gives the terminal to one worker at a time, until it continues."""

    def __init__(self, config: pytest.Config, display: "Display") -> None:
        self._config, self._display = config, display
        self._turn = threading.Lock()
        self._queues: dict[Link, SimpleQueue[Prompt]] = {}

    def hear(self, link: "Link", prompt: Prompt) -> None:
        if link not in self._queues:
            self._queues[link] = SimpleQueue()
            threading.Thread(target=self._serve, args=(link, self._queues[link]), daemon=True).start()
        self._queues[link].put(prompt)

    def lose(self, link: "Link") -> None:
        if link in self._queues:
            self._queues[link].put(Prompt("", "leaves"))

    def _serve(self, link: "Link", queue: SimpleQueue[Prompt]) -> None:
        while prompt := queue.get():
            with self._turn:
                if prompt.then != "leaves" and (capture := self._config.pluginmanager.getplugin("capturemanager")):
                    capture.suspend_global_capture(in_=True)
                self._display.hold()
                while prompt.then != "leaves":
                    self._display.write(prompt.text)
                    if prompt.then == "reads":
                        link.send(Typed(_read_line()))
                    prompt = queue.get()
                self._display.resume()


def _read_line() -> str:
    """Unbuffered: Python can't exit while a thread is within sys.stdin."""
    line = b""
    try:
        while not line.endswith(b"\n") and (byte := os.read(0, 1)):
            line += byte
    except OSError:
        return ""
    return line.decode(errors="replace")
