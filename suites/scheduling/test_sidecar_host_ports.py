import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import PodsWith, condition, dig


@pytest.mark.behaviour(
    "scheduling/sidecar-host-ports",
    default="1.34",
    needs=["controllers", "cluster-changes"],
    breaking=True,
    affects=PodsWith("initContainers[]", r'(?=.*"restartPolicy":"Always").*"hostPort":[1-9].*'),
    harm="differs",
    remedy="Give such pods nodes enough, as those whose sidecars share a host port no longer share a node.",
    docs="https://kep.k8s.io/753",
    seconds=3,
)
def test_sidecar_host_ports(cluster, namespace, observed):
    """Two pods whose sidecars ask for one host port MUST NOT share a node. Those with another port, or none, do."""
    with fake_nodes(cluster, namespace) as nodes:

        def create(name, *ports):
            made = nodes.pod(name)
            sidecar = {
                "name": "side",
                "restartPolicy": "Always",
                "ports": [{"containerPort": 80, "hostPort": one} for one in ports],
            }
            made["spec"]["initContainers"] = [made["spec"]["containers"][0] | sidecar]
            namespace.create(made)
            return made, namespace.wait("Pod", name, lambda one: condition(one, "PodScheduled"), "to be considered")

        controls = [create("first", 8471), create("other", 8472), create("none")]
        assert all(dig(decided, "spec.nodeName") for _, decided in controls)
        subject, decided = create("second", 8471)
    if dig(decided, "spec.nodeName"):
        return observed.absent("both are bound")
    assert "free ports" in condition(decided, "PodScheduled")["message"]
    observed.affected(subject, control=controls[-1][0])
    return observed.present()
