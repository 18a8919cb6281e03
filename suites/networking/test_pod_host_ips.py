import pytest

from kubematrix.testing import dig


@pytest.mark.behaviour(
    "networking/pod-host-ips",
    gate="PodHostIPs",
    alpha="1.28",
    default="1.29",
    stable="1.30",
    needs=["node"],
    uses="kubelet-api",
    tags="core",
    docs=["https://kubernetes.io/docs/concepts/workloads/pods/downward-api/", "https://kep.k8s.io/2681"],
    seconds=6,
)
def test_pod_host_ips(namespace, observed):
    """A pod's status.hostIPs MUST begin with its hostIP, and the downward API MUST give a container those addresses."""
    variable = {"name": "HOSTS", "valueFrom": {"fieldRef": {"fieldPath": "status.hostIPs"}}}
    asking = namespace.pod("asking", 'echo "$HOSTS"', container={"env": [variable]})
    trial = namespace.try_create(asking, dry_run=True)
    plain = namespace.start(namespace.pod("plain"))
    assert plain["status"]["hostIP"]
    addresses = [entry["ip"] for entry in dig(plain, "status.hostIPs", [])]
    if not addresses and trial.refused("spec.containers[0].env[0].valueFrom.fieldRef"):
        return observed.absent("the fieldRef is refused, and a pod has only hostIP")
    trial.require()
    if not addresses:
        return observed.absent("the fieldRef is accepted, but the kubelet reports only hostIP")

    assert addresses[0] == plain["status"]["hostIP"]
    asking["spec"]["nodeName"] = plain["spec"]["nodeName"]
    namespace.create(asking)
    assert namespace.output_of("asking").strip().split(",") == addresses
    return observed.present()
