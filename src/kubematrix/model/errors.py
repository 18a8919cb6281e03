"""Errors that are shown to users as a message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class KubematrixError(Exception):
    """Says what went wrong and what to do about it."""


class InputError(KubematrixError):
    """An option, a marker or a file of the user's is wrong."""


class Unavailable(KubematrixError):
    """A release or a program is unavailable."""


class NoSuchRelease(Unavailable):
    """Every source answered, and none has it."""


MISTYPED = (InputError, NoSuchRelease)
"""The command is wrong, as opposed to the machine or the network."""


class ClusterError(KubematrixError):
    """A cluster didn't start, or broke. It says nothing about how Kubernetes behaves."""


class NotRun(KubematrixError):
    """The cluster lacks something that a test needs."""


def unknown_choice(what: str, given: str, choices: Iterable[str]) -> InputError:
    names = sorted(choices)
    by_lower_case = {name.lower(): name for name in names}
    close = get_close_matches(given.lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[close[0]]}?" if close else ""
    return InputError(f"unknown {what} {given!r}.{hint} The choices are: {', '.join(names) or 'none'}")
