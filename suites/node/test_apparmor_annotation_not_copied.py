import pytest

from kubematrix.testing import PodsWith, dig

from ..samples import pod, send


@pytest.mark.behaviour(
    "node/apparmor-annotation-not-copied",
    default="1.34",
    introduced="1.30",
    breaking=True,
    affects=PodsWith("securityContext.appArmorProfile"),
    remedy="Have policies and scanners read the field, and not the annotation.",
    docs="https://kep.k8s.io/24",
)
def test_apparmor_annotation_not_copied(namespace, observed):
    """A pod's AppArmor profile MUST NOT be copied into the old annotation."""
    subject, reply = send(namespace, pod(securityContext={"appArmorProfile": {"type": "RuntimeDefault"}}), "a")
    annotations = dig(reply.require(), "metadata.annotations", {})
    if annotations.get("container.apparmor.security.beta.kubernetes.io/main") == "runtime/default":
        return observed.absent("each container gets the annotation")
    assert not any("apparmor" in key for key in annotations)
    observed.affected(subject, control=namespace.pod("control"))
    return observed.present()
