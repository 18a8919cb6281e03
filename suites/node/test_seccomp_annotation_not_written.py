import pytest

from kubematrix.testing import dig

from ..samples import pod, send


@pytest.mark.behaviour(
    "node/seccomp-annotation-not-written",
    default="1.25",
    introduced="1.19",
    breaking=True,
    remedy="Have policies and scanners read seccompProfile, and not the annotation.",
    docs="https://kep.k8s.io/135",
)
def test_seccomp_annotation_not_written(cluster, namespace, observed):
    """A pod's seccomp profile MUST NOT be copied into the old annotation."""
    stored = send(namespace, pod(securityContext={"seccompProfile": {"type": "RuntimeDefault"}}), "a")[1].require()
    annotations = dig(stored, "metadata.annotations", {})
    if annotations.get("seccomp.security.alpha.kubernetes.io/pod") == "runtime/default":
        return observed.absent("the annotation is added")
    assert dig(stored, "spec.securityContext.seccompProfile") or not cluster.version.at_least("1.19")
    assert not any("seccomp" in key for key in annotations)
    return observed.present()
