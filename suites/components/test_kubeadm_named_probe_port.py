import pytest

from .kubeadm import DETAILS, NOWHERE, PROGRAMS_ONLY, container_of, probes_of, run_phases

PORTS = {"kube-apiserver": 7443, "kube-controller-manager": 10257, "kube-scheduler": 10259, "etcd": 2381}


@pytest.mark.behaviour(
    "components/kubeadm-named-probe-port",
    default="1.34",
    docs=DETAILS,
    breaking=True,
    remedy="In a kubeadm patch that moves a probe's port, patch the container's ports entry as well.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_named_probe_port(cluster, observed, tmp_path):
    """Every probe in kubeadm's static pods MUST name the port probe-port, which its container defines."""
    run_phases(cluster, tmp_path, "control-plane all", "etcd local", endpoint=NOWHERE | {"bindPort": 7443})
    containers = {name: container_of(tmp_path, name) for name in PORTS}
    probed = {name: {probe["port"] for probe in probes_of(one).values()} for name, one in containers.items()}
    if probed == {name: {port} for name, port in PORTS.items()}:
        return observed.absent("the probes have numbers")
    assert probed == {name: {"probe-port"} for name in PORTS}
    named = {name: {port["name"]: port["containerPort"] for port in one["ports"]} for name, one in containers.items()}
    assert {name: ports["probe-port"] for name, ports in named.items()} == PORTS
    return observed.present()
