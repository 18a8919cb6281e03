"""Tests as an operator's author writes them: charts, and mistakes."""

import pytest

from kubematrix.model.errors import InputError
from kubematrix.testing import has_condition


@pytest.fixture
def names_that_must_go(cluster):
    """It is set up first, and so looks after the test's own clean-up has been asked for."""
    yield (names := [])
    cluster.clean_up(wait=False)
    assert [name for name in names if cluster.find("ClusterRole", name)] == []


def test_a_chart_installs_upgrades_and_goes(names_that_must_go, cluster, namespace, tmp_path, monkeypatch):
    def word():
        return cluster.get("ClusterRole", namespace.name)["metadata"]["annotations"]["word"]

    monkeypatch.setenv("HELM_KUBECONTEXT", "another")
    with pytest.raises(AssertionError, match=r"helm can't install .*name an image"):
        namespace.install_chart("chart")
    with pytest.raises(InputError, match="there is no chart"):
        namespace.install_chart("./no-chart")
    (values := tmp_path / "a, b.yaml").write_text("word: file")
    assert namespace.install_chart("chart", {"image": cluster.image, "word": "dict"}, values) == "chart"
    assert has_condition(namespace.get("Pod", "chart"), "Ready")
    assert word() == "file"
    namespace.install_chart("chart", values, {"image": cluster.image, "word": "a,b=c"}, wait=False)
    assert word() == "a,b=c"
    names_that_must_go.append(namespace.name)


def test_mistakes_are_named(cluster, namespace, tmp_path):
    (tmp_path / "file").touch()
    namespace.create({"kind": "Service", "metadata": {"name": "plain"}, "spec": {"ports": [{"port": 80}]}})
    mistakes = {
        "70000 is not a port": lambda: namespace.host_service("one", 70000),
        "can't name a host service": lambda: namespace.host_service("Not_A_Name"),
        "can't write a certificate": lambda: namespace.host_service("one", folder=tmp_path / "file/below"),
        "cluster.once yield": lambda: cluster.once("one", lambda it: it.in_namespace("default").host_service("one")),
        "has no TCP port 81": lambda: namespace.forward_service("plain", 81),
        "has no node port": lambda: namespace.forward_node_port("plain"),
        "there is no values file": lambda: namespace.install_chart("chart", "missing.yaml"),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()
