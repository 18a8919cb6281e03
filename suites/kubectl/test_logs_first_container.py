import pytest


@pytest.mark.behaviour(
    "kubectl/logs-first-container", default="1.24", needs=["binaries", "node"], follows="control-plane", seconds=5
)
def test_logs_first_container(namespace, observed, kubectl, two_containers):
    """`kubectl logs` without -c MUST print the first of a pod's containers, and say that it chose that one."""
    two_containers()
    namespace.until(
        "both logs", lambda: all(namespace.logs("a", container=one) for one in ("first", "second")), judged=False
    )
    assert kubectl("logs", "a", "-c=second").stdout == "second\n"
    output = kubectl("logs", "a")
    if not output.ok and "a container name must be specified" in output.stderr:
        return observed.absent("it asks for a container's name")
    assert output.stdout == "first\n" and 'Defaulted container "first"' in output.stderr, output
    return observed.present()
