import pytest

from kubematrix.testing import dig

from ..samples import NO_NODE
from .output import is_unknown


@pytest.mark.behaviour(
    "kubectl/debug-sysadmin-profile",
    default="1.30",
    needs=["binaries", "cluster-changes"],
    docs="https://kep.k8s.io/1441",
)
def test_debug_sysadmin_profile(cluster, namespace, observed, kubectl):
    """`kubectl debug --profile=sysadmin` MUST add a privileged container, which the profile baseline does not."""
    namespace.create(namespace.pod("a", nodeSelector=NO_NODE))
    for profile in ("sysadmin", "baseline"):
        output = kubectl("debug", "a", f"--profile={profile}", f"--image={cluster.image}", "--attach=false")
        if profile == "sysadmin" and (is_unknown(output) or "unknown profile" in output.stderr):
            return observed.absent("there is no such profile")
        assert output.ok, output
    added = namespace.get("Pod", "a")["spec"]["ephemeralContainers"]
    assert [dig(one, "securityContext.privileged", False) for one in added] == [True, False]
    return observed.present()
