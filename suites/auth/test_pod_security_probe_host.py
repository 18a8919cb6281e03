import pytest

from kubematrix.testing import Field, PodsWith

from ..samples import pod, send


@pytest.mark.behaviour(
    "auth/pod-security-probe-host",
    default="1.34",
    needs="cluster-changes",
    breaking=True,
    affects=PodsWith("containers[].*.*.host", ".+", unless=Field("hostNetwork", "true")),
    remedy="Drop `host` from probes and hooks, or pin the namespace's enforce-version to v1.33.",
    docs="https://kep.k8s.io/4940",
)
def test_pod_security_probe_host(cluster, observed):
    """The level `baseline` MUST refuse a probe that names a host."""
    guarded = cluster.new_namespace({"pod-security.kubernetes.io/enforce": "baseline"})
    (control, plain), (subject, reply) = (
        send(guarded, pod(container={"livenessProbe": {"tcpSocket": {"port": 80, **host}}}), "a")
        for host in ({}, {"host": "127.0.0.1"})
    )
    plain.require()
    if reply.ok:
        return observed.absent("it is admitted")
    assert reply.status == 403 and "probe or lifecycle host" in reply.message, reply
    observed.affected(subject, control=control)
    return observed.present()
