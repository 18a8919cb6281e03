import pytest

from kubematrix.parts.fake_nodes import fake_nodes

from ..storage.volumes import bind_new_volume, driverless, mounting_claim
from .placing import decision, preferring

BETA, STABLE = "failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"


@pytest.mark.behaviour(
    "scheduling/zone-beta-labels",
    default="1.29",
    needs=["controllers", "cluster-changes"],
    docs="https://kubernetes.io/docs/reference/labels-annotations-taints/#failure-domainbetakubernetesiozone",
    seconds=3,
)
def test_zone_beta_labels(cluster, namespace, observed):
    """A volume with the beta zone label MUST draw its pod to that zone's node, though that has only the stable label.

    The pods prefer the other zone. The control's volume has the stable label.
    """
    zone = f"{namespace.name}-a"
    for claim, label in (("control", STABLE), ("beta", BETA)):
        volume = bind_new_volume(cluster, namespace, claim, **driverless(namespace, claim))
        cluster.patch("PersistentVolume", volume, {"metadata": {"labels": {label: zone}}})

    with fake_nodes(cluster, namespace, 0) as nodes:
        in_zone, outside = (nodes.add(labels={STABLE: name}) for name in (zone, f"{namespace.name}-b"))

        def node_for(claim):
            namespace.create(nodes.pod(claim, **mounting_claim(claim, affinity=preferring(outside))))
            return decision(namespace, claim, "no available volume zone")

        control, chosen = node_for("control"), node_for("beta")
        if control == chosen == outside:
            return observed.absent("the stable label means nothing yet, so both nodes count as having no zone")
        assert control == in_zone
        if not chosen:
            return observed.absent("no node is taken to be in the volume's zone")
        assert chosen == in_zone
    return observed.present()
