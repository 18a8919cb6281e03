import pytest

from .own import OWN_NODE, refusal


@pytest.mark.behaviour(
    "node/seccomp-default",
    gate="SeccompDefault",
    alpha="1.22",
    default="1.25",
    stable="1.27",
    **OWN_NODE,
    docs=["https://kubernetes.io/docs/tutorials/security/seccomp/", "https://kep.k8s.io/2413"],
    seconds=8,
)
def test_seccomp_default(node, namespace, observed):
    """With --seccomp-default, a pod that names no profile MUST be filtered, and an Unconfined one must not."""
    saying = "unknown flag: --seccomp-default|SeccompDefault feature gate must be enabled"
    if why := refusal(node, saying, flags={"seccomp-default": "true"}):
        return observed.absent(why)
    for name, profile in {"unset": None, "control": {"type": "Unconfined"}}.items():
        namespace.create(node.pod(name, "grep Seccomp: /proc/self/status", securityContext={"seccompProfile": profile}))
    assert [namespace.output_of(name).split()[1] for name in ("unset", "control")] == ["2", "0"]
    return observed.present()
