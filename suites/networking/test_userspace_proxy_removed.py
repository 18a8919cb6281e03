import json

import pytest

from kubematrix.testing import Flags, ObjectsWith

HEADER = {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration"}


@pytest.mark.behaviour(
    "networking/userspace-proxy-removed",
    default="1.26",
    needs=["binaries"],
    docs="https://github.com/kubernetes/kubernetes/blob/master/CHANGELOG/CHANGELOG-1.26.md",
    breaking=True,
    affects=[
        Flags("kube-proxy", ("proxy-mode",), "userspace"),
        ObjectsWith("mode", "userspace", kind="KubeProxyConfiguration"),
    ],
    harm="stops",
    remedy="Use iptables mode, or on Windows kernelspace.",
    apart=True,
)
def test_userspace_proxy_removed(cluster, observed, tmp_path):
    """kube-proxy MUST refuse the mode userspace, as a flag and in its configuration."""
    given, written = tmp_path / "given.json", tmp_path / "written.yaml"

    def load(mode):
        given.write_text(json.dumps(HEADER | {"mode": mode}))
        # It validates, writes what it has read, and ends before it touches the network.
        ways = (f"--proxy-mode={mode}", f"--config={given}")
        return [cluster.run("kube-proxy", way, "--write-config-to", written) for way in ways]

    assert all(output.ok for output in load("iptables"))
    outputs = load("userspace")
    if all(output.ok for output in outputs):
        assert "mode: userspace" in written.read_text()
        return observed.absent("the mode is accepted")
    for output in outputs:
        assert not output.ok and 'Invalid value: "userspace"' in output.stderr.replace("\\", ""), output
    observed.affected(["kube-proxy", "--proxy-mode=userspace"], control=["kube-proxy", "--proxy-mode=iptables"])
    observed.affected(HEADER | {"mode": "userspace"}, control=HEADER | {"mode": "iptables"})
    return observed.present()
