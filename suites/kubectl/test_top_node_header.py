import pytest

from kubematrix.parts.https import https_server

from .files import kubeconfig

METRICS = {"groupVersion": "metrics.k8s.io/v1beta1", "version": "v1beta1"}
NAMED = {"metadata": {"name": "a"}}
ANSWERS = {
    "/api": {"kind": "APIVersions", "versions": ["v1"]},
    "/apis": {"kind": "APIGroupList", "groups": [{"name": "metrics.k8s.io", "versions": [METRICS]}]},
    "/api/v1/nodes/a": NAMED | {"status": {"allocatable": {"cpu": "2", "memory": "1000Mi"}}},
    "/apis/metrics.k8s.io/v1beta1/nodes/a": NAMED | {"usage": {"cpu": "500m", "memory": "750Mi"}},
}


@pytest.mark.behaviour(
    "kubectl/top-node-header",
    default="1.32",
    needs="binaries",
    breaking=True,
    remedy="Pass --no-headers, or match CPU(%) and MEMORY(%), in scripts that read `kubectl top node`.",
)
def test_top_node_header(cluster, observed, tmp_path):
    """`kubectl top node` MUST head its percentages CPU(%) and MEMORY(%). The test serves the node and its metrics."""
    cluster.stand_in("a metrics API")
    with https_server(cluster.local_machine(), lambda path, sent: ANSWERS.get(path)) as server:
        kubeconfig(tmp_path / "config", server, {"token": "a"})
        output = cluster.run("kubectl", "top", "node", "a", env={"KUBECONFIG": str(tmp_path / "config")})
    assert output.ok, output
    heading = {value: head for head, value in zip(*map(str.split, output.stdout.splitlines()), strict=True)}
    if (heads := (heading["25%"], heading["75%"])) == ("CPU%", "MEMORY%"):
        return observed.absent("they are CPU% and MEMORY%")
    assert heads == ("CPU(%)", "MEMORY(%)")
    return observed.present()
