import re

import pytest

from ..samples import NO_NODE


@pytest.mark.behaviour(
    "kubectl/debug-general-profile",
    default="1.36",
    needs=["binaries", "cluster-changes"],
    breaking=True,
    remedy="Pass --profile=baseline or --profile=restricted where Pod Security is enforced.",
    docs="https://kep.k8s.io/1441",
)
def test_debug_general_profile(cluster, namespace, observed, kubectl):
    """`kubectl debug` with no profile MUST add a container with the capability SYS_PTRACE."""
    namespace.create(namespace.pod("a", nodeSelector=NO_NODE))
    output = kubectl("debug", "a", f"--image={cluster.image}", "--attach=false")
    if re.search("unknown command|unknown flag|ephemeral containers are disabled", output.stderr):
        return observed.absent("there are no ephemeral containers yet")
    assert output.ok, output
    (added,) = namespace.get("Pod", "a")["spec"]["ephemeralContainers"]
    if not added.get("securityContext"):
        return observed.absent("the container has no security context")
    assert added["securityContext"]["capabilities"]["add"] == ["SYS_PTRACE"]
    return observed.present()
