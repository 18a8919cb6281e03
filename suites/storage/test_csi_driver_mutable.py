import pytest

from .driven import driven

POD_NAME = "csi.storage.k8s.io/pod.name"
BEFORE = {"podInfoOnMount": False, "fsGroupPolicy": "None"}
AFTER = {"podInfoOnMount": True, "fsGroupPolicy": "File"}


@pytest.mark.behaviour(
    "storage/csi-driver-mutable",
    default="1.30",
    needs="cluster-changes",
    wants_node=True,
    follows="control-plane",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/config-and-storage-resources/csi-driver-v1/",
    seconds=12,
)
def test_csi_driver_mutable(cluster, namespace, observed):
    """A CSIDriver's podInfoOnMount and fsGroupPolicy MUST be changeable, and the next mount MUST follow both."""
    name = f"idle.{namespace.name}.test"
    cluster.create({"kind": "CSIDriver", "metadata": {"name": name}, "spec": BEFORE})
    changed = cluster.try_patch("CSIDriver", name, {"spec": AFTER})
    if changed.refused("spec", "field is immutable"):
        return observed.absent("they are immutable")
    changed.require()
    observed.present_so_far("controllers", "node", "machines")

    with driven(cluster, namespace, **BEFORE) as volumes:

        def mount(pod):
            group, request = volumes.run(pod, "stat -c %g /data", securityContext={"fsGroup": 4321})
            return request["context"].get(POD_NAME), group

        assert mount("before") == (None, "0")
        cluster.patch("CSIDriver", volumes.driver.name, {"spec": AFTER})
        assert mount("after") == ("after", "4321")
    return observed.present()
