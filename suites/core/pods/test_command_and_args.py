import re

import pytest

from kubematrix.testing import dig

from .containers import container, status_of, wait_pod

ENV = [
    {"name": "EARLY", "value": "$(COLOUR)"},
    {"name": "COLOUR", "value": "sea green"},
    {"name": "LATE", "value": "deep $(COLOUR), $$(COLOUR), $(UNDEFINED)"},
]
# The shell gets the words as arguments, so it expands none of them.
PRINTS = ["sh", "-c", 'printf "%s\\n" "$@" "$EARLY" "$LATE"', "sh"]
WORDS = ["<$(COLOUR)>", "$$(COLOUR)", "$(UNDEFINED)"]
EXPANDED = ["<sea green>", "$(COLOUR)", "$(UNDEFINED)"]
VARIABLES = ["$(COLOUR)", "deep sea green, $(COLOUR), $(UNDEFINED)"]
CASES = {
    "command": ({"command": [*PRINTS, *WORDS]}, EXPANDED),
    "args": ({"command": None, "args": [*PRINTS, *WORDS]}, EXPANDED),
    "both": ({"command": [*PRINTS, "first"], "args": WORDS}, ["first", *EXPANDED]),
}
# A public busybox runs a bare shell, which lasts while its input is open. Ours runs one that idles.
IMAGE_DEFAULT = re.compile(r"(/bin/)?sh\0|/bin/sh\0-c\0trap 'exit 0' TERM INT; [^\0]*\0")


@pytest.mark.behaviour(
    "core/command-and-args",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/tasks/inject-data-application/define-command-argument-container/",
    seconds=5,
)
def test_command_and_args(namespace, observed):
    """A container MUST run its image's default unless command or args replace it, with $(NAME) expanded in them.

    A variable can use an earlier one. $$(NAME) and an undefined name are not expanded. The image has no entrypoint,
    so args that are passed to one go unseen.
    """
    containers = [container(namespace, name, env=ENV, **fields) for name, (fields, _) in CASES.items()]
    containers.append(container(namespace, "neither", command=None, stdin=True))
    namespace.create(namespace.pod("commands", containers=containers))

    def have_run(pod):
        ended = all(dig(status_of(pod, name), "state.terminated") for name in CASES)
        return ended and dig(status_of(pod, "neither"), "state", {}).keys() & {"running", "terminated"}

    pod = wait_pod(namespace, "commands", have_run, "to run its commands")
    for name, (_, words) in CASES.items():
        lines, expected = namespace.logs("commands", container=name).splitlines(), [*words, *VARIABLES]
        assert lines == expected, f"the container with {name} should print {expected}, but printed {lines}"
    state = status_of(pod, "neither")["state"]
    assert "running" in state, f"the image's default command should be running, but its container is {state}"
    line = namespace.exec("commands", ["cat", "/proc/1/cmdline"], container="neither").stdout
    assert IMAGE_DEFAULT.fullmatch(line), f"the image's default command should run, but {line!r} does"
    return observed.present()
