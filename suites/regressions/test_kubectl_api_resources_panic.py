import pytest
import yaml

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl


@pytest.mark.behaviour(
    "regressions/kubectl-api-resources-panic",
    needs=["binaries"],
    docs=pull(134833),
    known=KnownBug(
        versions="1.34.0..1.34.1",
        symptom="kubectl crashed with panic.*index out of range",
        reason="kubectl api-resources panics when discovery fails.",
        link=pull(134833),
        measured="1.34.0",
    ),
)
def test_kubectl_api_resources_panic(cluster, namespace, observed, tmp_path):
    """`kubectl api-resources` MUST report a refused login as an error."""
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    for user in config["users"]:
        user["user"] = {"token": "wrong"}
    (tmp_path / "kubeconfig").write_text(yaml.safe_dump(config))
    output = kubectl(cluster, namespace, "api-resources", env={"KUBECONFIG": str(tmp_path / "kubeconfig")})
    assert output.status == 1
    assert "You must be logged in" in output.stderr
    observed.present()
