import pytest

from kubematrix.testing import Flags

from ..samples import NO_NODE
from .output import is_unknown


@pytest.mark.behaviour(
    "kubectl/alpha-debug-removed",
    default="1.21",
    introduced="1.18",
    needs=["binaries", "cluster-changes"],
    breaking=True,
    affects=Flags("kubectl alpha debug", ("image", "copy-to")),
    harm="may-stop",  # kubectl is not upgraded along with the cluster
    remedy="Run `kubectl debug`, without `alpha`.",
    docs="https://kep.k8s.io/1441",
)
def test_alpha_debug_removed(cluster, namespace, observed, kubectl):
    """`kubectl alpha debug` MUST be refused, where `kubectl debug` makes a copy of the pod."""
    namespace.create(namespace.pod("a", nodeSelector=NO_NODE))
    control = ["debug", "a", f"--image={cluster.image}"]
    subject = ["alpha", *control]
    output = kubectl(*subject)
    if output.ok or "ephemeral containers are disabled" in output.stderr:
        assert not output.ok or namespace.get("Pod", "a")["spec"]["ephemeralContainers"]
        return observed.absent("it tries to add a container")
    assert is_unknown(output), output
    observed.affected(["kubectl", *subject], control=["kubectl", *control])
    if is_unknown(copied := kubectl(*control, "--copy-to=copy")):
        assert "debug" not in kubectl("--help").stdout.split(), copied
        return observed.present("there is no `debug` yet in either form")
    assert namespace.find("Pod", "copy"), copied
    return observed.present()
