import pytest


@pytest.fixture
def kubectl(cluster, namespace):
    """The release's own, in the test's namespace."""
    return lambda *words, **options: cluster.run("kubectl", f"--namespace={namespace.name}", *words, **options)


@pytest.fixture
def two_containers(namespace):
    """Starts the pod "a". Each of its containers, "first" and "second", prints its name, and has it in $WHO."""

    def start(**annotations):
        pod = namespace.pod("a", "echo $WHO; trap exit TERM; sleep 86400 & wait")
        (plain,) = pod["spec"]["containers"]
        pod["metadata"]["annotations"] = annotations
        pod["spec"]["containers"] = [
            plain | {"name": name, "env": [{"name": "WHO", "value": name}]} for name in ("first", "second")
        ]
        namespace.start(pod)

    return start
