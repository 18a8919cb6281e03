import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .kubectl import kubectl, succeeded
from .workloads import deployment


@pytest.mark.behaviour(
    "regressions/kubectl-set-env-init",
    needs=["binaries"],
    docs=pull(101669),
    known=KnownBug(
        versions="..1.21",
        symptom="did not find the init container",
        reason="kubectl set env doesn't look at init containers.",
        link=pull(101669),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2",
    ),
)
def test_kubectl_set_env_init(cluster, namespace, observed):
    """`kubectl set env` MUST reach an init container that it is told to change."""
    manifest = deployment(namespace, "web")
    pod = manifest["spec"]["template"]["spec"]
    pod["initContainers"] = [pod["containers"][0] | {"name": "prepare"}]
    namespace.create(manifest)
    output = kubectl(cluster, namespace, "set", "env", "deployment/web", "--containers=prepare", "MODE=fast")
    assert "does not have any containers matching" not in output.stderr, "kubectl did not find the init container"
    succeeded(output)
    stored = namespace.get("Deployment", "web")
    assert dig(stored, "spec.template.spec.initContainers[0].env") == [{"name": "MODE", "value": "fast"}]
    observed.present()
