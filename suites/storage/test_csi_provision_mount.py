import pytest

from kubematrix.parts.csi_driver import csi_driver
from kubematrix.parts.csi_sidecars import csi_sidecars

from .volumes import mounting_claim, wait_bound, wait_event


@pytest.mark.behaviour(
    "storage/csi-provision-mount",
    needs=["controllers", "node", "machines", "cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/storage/dynamic-provisioning/", "https://kep.k8s.io/178"],
    seconds=20,
)
def test_csi_provision_mount(cluster, namespace, observed):
    """A claim MUST be handed to its CSI provisioner, bound to the new volume, and keep its data from pod to pod.

    The kubelet mounts and unmounts through the driver, and the volume is released when the claim goes. The driver is
    ours, and so is the stand-in for external-provisioner, about which this says nothing. The control is the same claim
    before the provisioner runs.
    """
    with csi_driver(cluster, namespace) as driver:
        namespace.create("storage/claim.yaml", name="data", storage_class=driver.name)
        assert driver.name in wait_event(namespace, "data", "ExternalProvisioning")["message"]
        assert namespace.get("PersistentVolumeClaim", "data")["status"]["phase"] == "Pending"

        with csi_sidecars(cluster, namespace, driver):
            volume = wait_bound(namespace, "data")["spec"]["volumeName"]

            def run(pod, script):
                namespace.create(namespace.pod(pod, script, **mounting_claim("data")))
                output = namespace.output_of(pod)
                namespace.delete("Pod", pod)
                namespace.until("the unmount", lambda: driver.calls[-1:], lambda last: last == [("unpublish", volume)])
                return output

            run("writer", f"echo {namespace.name} > /data/note")
            assert run("reader", "cat /data/note") == f"{namespace.name}\n"
            observed.note("the kubelet's calls to the driver", driver.calls)

            assert volume in driver.volumes
            namespace.delete("PersistentVolumeClaim", "data")
            cluster.until("the volume to be released and reclaimed", lambda: volume not in driver.volumes)
    return observed.present()
