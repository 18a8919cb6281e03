import pytest
import shop

pytestmark = pytest.mark.behaviour(needs=[])


@pytest.fixture(scope="session")
def system(session_cluster):
    namespace = session_cluster.new_namespace()
    namespace.create({"kind": "Secret", "metadata": {"name": "key"}, "stringData": {"key": "s3cr3t-of-the-session"}})
    yield namespace
    namespace.create(shop.settings(shop.farewell()))  # the cluster still runs


@pytest.fixture(scope="module")
def role(module_cluster):
    return module_cluster.create({"kind": "ClusterRole", "metadata": {"name": "sample"}})


@pytest.mark.parametrize("turn", range(2))
def test_lasting_pass(system, role, cluster, turn):
    assert cluster.get("ClusterRole", "sample")["metadata"]["uid"] == role["metadata"]["uid"]
    assert "deletionTimestamp" not in cluster.get("Namespace", system.name)["metadata"]


def test_earlier_secret_fail(system):
    system.find("ConfigMap", "seen-in-the-evidence")
    pytest.fail("-".join(["s3cr3t", "of-the-session"]))
