import pytest


@pytest.mark.behaviour(
    "kubectl/exec-needs-dashes",
    default="1.31",
    needs=["binaries", "node"],
    follows="control-plane",
    breaking=True,
    remedy="Put -- before the command.",
    seconds=5,
)
def test_exec_needs_dashes(namespace, observed, kubectl):
    """`kubectl exec POD COMMAND` MUST be refused without `--`."""
    namespace.start(namespace.pod("a"))
    assert kubectl("exec", "a", "--", "echo", "control").stdout == "control\n"
    output = kubectl("exec", "a", "echo", "subject")
    if output.stdout == "subject\n":
        return observed.absent("the command runs")
    assert not output.ok and "is not supported anymore" in output.stderr, output
    return observed.present()
