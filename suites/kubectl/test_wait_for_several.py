import pytest

from kubematrix.testing import scaled


@pytest.mark.behaviour(
    "kubectl/wait-for-several",
    default="1.36",
    needs="binaries",
    breaking=True,
    remedy="Keep one --for in scripts that repeat it, where only the last one counted.",
    seconds=4,
)
def test_wait_for_several(namespace, observed, kubectl):
    """`kubectl wait` MUST wait for every `--for`, and not only for the last."""
    namespace.create("configmap.yaml", name="a", data={"one": "1", "two": "2"})

    def wait(first, seconds):
        conditions = [f"--for=jsonpath={{.data.one}}={first}", "--for=jsonpath={.data.two}=2"]
        return kubectl("wait", "configmap/a", *conditions, f"--timeout={scaled(seconds)}s")

    control = wait("1", 30)
    if "unrecognized condition" in control.stderr:
        return observed.absent("it can't wait for a field yet")
    assert control.ok, control
    if (output := wait("other", 3)).ok:
        return observed.absent("the false first condition is ignored")
    assert "timed out" in output.stderr, output
    return observed.present()
