import pytest

from kubematrix.testing import Field, PodsWith

from ..samples import pod, send

LEVEL = "pod-security.kubernetes.io/enforce"
HOST = {"host": "127.0.0.1"}


def probe(**host):
    return {"livenessProbe": {"tcpSocket": {"port": 80, **host}}}


def with_probed_sidecar(namespace, name):
    (sidecar,) = namespace.pod(name, container=probe(**HOST))["spec"]["containers"]
    return namespace.pod(name, initContainers=[sidecar | {"name": "sidecar", "restartPolicy": "Always"}])


@pytest.mark.behaviour(
    "auth/pod-security-probe-host",
    default="1.34",
    needs="cluster-changes",
    breaking=True,
    affects=[
        PodsWith(path, ".+", unless=Field("hostNetwork", "true"))
        for path in ("containers[].*.*.host", "containers[].lifecycle.*.*.host", "initContainers[].*.*.host")
    ],
    harm="refused",  # only in some namespaces, which a server can tell
    remedy="Drop `host` from probes and hooks, or pin the namespace's enforce-version to v1.33.",
    docs="https://kep.k8s.io/4940",
)
def test_pod_security_probe_host(cluster, observed):
    """The level `baseline` MUST refuse a probe or a hook that names a host, unless it is pinned to v1.33."""
    guarded = cluster.new_namespace({LEVEL: "baseline"})
    control, plain = send(guarded, pod(container=probe()), "a")
    plain.require()
    probed = pod(container=probe(**HOST))
    hooked = pod(container={"lifecycle": {"preStop": {"httpGet": {"port": 80, **HOST}}}})
    sent = [send(guarded, sample, "a") for sample in (probed, hooked)]
    if all(reply.ok for _, reply in sent):
        return observed.absent("both are admitted")
    for subject, reply in (*sent, send(guarded, with_probed_sidecar, "a")):
        assert reply.status == 403 and "probe or lifecycle host" in reply.message, reply
        observed.affected(subject, control=control)
    send(cluster.new_namespace({LEVEL: "baseline", f"{LEVEL}-version": "v1.33"}), probed, "a")[1].require()
    return observed.present()
