import pytest

from kubematrix.testing import dig

from ..tables import NEVER_SEEN
from .env_files import reader_of


def is_refused(pod):
    return dig(pod, "status.containerStatuses[0].state.waiting.reason") == "CreateContainerConfigError"


@pytest.mark.behaviour(
    "config/env-files-strict-comment",
    default="1.38",
    also_gates="EnvFiles",
    needs="node",
    breaking=True,
    remedy="In files that a fileKeyRef reads, put a space before a # that follows a value, and none after the =.",
    docs="https://kep.k8s.io/3721",
    unverified=NEVER_SEEN,
    seconds=8,
)
def test_env_files_strict_comment(namespace, observed):
    """A container MUST NOT start with a variable from a file in which # comes straight after the closing quote.

    With a space between them, the rest of the line is a comment.
    """
    reply = namespace.try_create(reader_of(namespace, "spaced", "KEY='a' #b"))
    if reply.refused("spec.containers[0].env[0].valueFrom", "must specify one of"):
        return observed.absent("variables can't come from files yet")
    reply.require()
    namespace.create(reader_of(namespace, "tight", "KEY='a'#b"))
    spaced = namespace.output_of("spaced").strip()
    tight = namespace.wait(
        "Pod", "tight", lambda pod: is_refused(pod) or dig(pod, "status.phase") == "Succeeded", "to run or be refused"
    )
    if not is_refused(tight):
        # The alpha takes the rest of the line as it is, and a kubelet without the feature sets nothing.
        assert (spaced, namespace.output_of("tight").strip()) in [("a", "a"), ("'a' #b", "'a'#b"), ("", "")]
        return observed.absent("the container starts with either file")
    assert spaced == "a"
    return observed.present()
