import tempfile
from pathlib import Path

import pytest

from kubematrix.parts.runtime_stub import runtime_stub

from .kubeadm import PROGRAMS_ONLY, findings_in, run_in, write_configuration


@pytest.mark.behaviour(
    "components/kubeadm-runtime-preflight",
    default="1.35",
    docs="https://kep.k8s.io/4033",
    breaking=True,
    remedy="Before the warning becomes an error, move to a runtime with RuntimeConfig, such as containerd 2.",
    seconds=3,
    **PROGRAMS_ONLY,
)
def test_kubeadm_runtime_preflight(cluster, observed):
    """kubeadm's preflight MUST report a container runtime that lacks the call RuntimeConfig, and no other.

    The finding is a warning. Upstream has announced that it becomes an error, and the test takes either.
    """

    def preflight(runtime_config):
        # The path of a test's usual folder is too long for a socket.
        with tempfile.TemporaryDirectory(prefix="kubematrix-") as folder:
            root = Path(folder)
            node = {"name": "none", "criSocket": "unix:///runtime.sock"}
            write_configuration(cluster, root / "kubeadm.yaml", init={"nodeRegistration": node})
            with runtime_stub(cluster, root / "runtime.sock", runtime_config=runtime_config) as calls:
                done = run_in(cluster, root, "init", "phase", "preflight", "--config", "/kubeadm.yaml")
        return {check: text for _, check, text in findings_in(done)}, calls

    found, calls = preflight(runtime_config=False)
    if "ContainerRuntimeVersion" not in found:
        assert "Status" in calls or "FileExisting-crictl" in found, found
        return observed.absent("it has no such check" if calls else "it asks a runtime only through crictl")
    assert "supports the CRI method RuntimeConfig" in found["ContainerRuntimeVersion"]
    found, calls = preflight(runtime_config=True)
    assert "RuntimeConfig" in calls and "ContainerRuntimeVersion" not in found, found
    return observed.present()
