import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import succeeded


@pytest.mark.behaviour(
    "regressions/kubectl-complete-resources",
    default="1.22",
    needs=["binaries"],
    docs=pull(133771),
    known=KnownBug(
        versions="1.34.0",
        symptom="offered a whole table row",
        reason="Shell completion offers rows of the api-resources table in place of names.",
        link=pull(133771),
        measured="1.34.0",
    ),
)
def test_kubectl_complete_resources(cluster, observed):
    """kubectl's shell completion MUST offer the names of resources, and nothing but their names."""
    output = cluster.run("kubectl", "__complete", "get", "deploy")
    if 'unknown command "__complete"' in output.stderr:
        return observed.absent("completion is left to a shell script")
    offers = [line for line in succeeded(output).splitlines() if not line.startswith(":")]
    if not offers:
        # Completion keeps silent about a server that it can't reach, too.
        assert "deployments.apps" in cluster.run("kubectl", "api-resources", "--output=name").stdout.split()
        return observed.absent("nothing is offered: resources are left to a shell script")
    assert not any(" " in offer for offer in offers), f"offered a whole table row: {offers}"
    assert "deployments.apps" in offers
    return observed.present()
