"""Many checks in one container. They map a shell command to what it must print: a text, or a pattern for all of it."""

import re

_END = "--end-of-answer--"
READ_ONLY = re.compile(r".*Read-only file system")
DENIED = re.compile(r".*Permission denied")


def script(commands):
    return "\n".join(f"( {command} ) 2>&1; echo {_END}" for command in commands)


def verify(namespace, pod, checks, container="main"):
    """Judges the log of a container that has run the `script` of these checks."""
    *answers, rest = (answer.strip() for answer in namespace.logs(pod, container=container).split(_END))
    where = f"in the container {container} of the pod {pod}"
    assert len(answers) == len(checks), f"{where}, {len(answers)} of {len(checks)} commands ran: {rest}"
    wrong = [
        f"`{command}` should give {getattr(expected, 'pattern', expected)!r}, but gave {answer!r}"
        for (command, expected), answer in zip(checks.items(), answers, strict=True)
        if not (expected.fullmatch(answer) if isinstance(expected, re.Pattern) else expected == answer)
    ]
    assert not wrong, f"{where}, {'; '.join(wrong)}"


def variables(namespace, pod, container="main"):
    """Those of a container that has run `env`."""
    return dict(line.partition("=")[::2] for line in namespace.logs(pod, container=container).splitlines())


def assert_variables(seen, expected):
    """A variable that is expected to be None must be unset."""
    wrong = [
        f"{name} should be {'unset' if value is None else repr(value)}, but is {seen.get(name)!r}"
        for name, value in expected.items()
        if seen.get(name) != value
    ]
    assert not wrong, f"in the container's environment, {'; '.join(wrong)}"
