import pytest

from ..samples import send, workload


@pytest.mark.behaviour(
    "auth/pod-security-warns-by-default",
    default="1.26",
    needs="cluster-changes",
    docs=["https://kubernetes.io/docs/concepts/security/pod-security-admission/", "https://kep.k8s.io/2579"],
)
def test_pod_security_warns_by_default(cluster, observed):
    """A namespace that only enforces a level MUST warn about a Deployment whose pods it would refuse."""
    guarded = cluster.new_namespace({"pod-security.kubernetes.io/enforce": "restricted"})

    def warnings(**options):
        reply = send(guarded, workload(**options), "a")[1]
        reply.require()
        return [text for text in reply.warnings if 'would violate PodSecurity "restricted' in text]

    assert not warnings()
    if not (said := warnings(securityContext={"runAsNonRoot": False})):
        return observed.absent("it is taken in silence")
    assert "runAsNonRoot" in said[0]
    return observed.present()
