import pytest


@pytest.fixture
def kubectl(cluster, namespace):
    """The release's own, in the test's namespace."""
    return lambda *words, **options: cluster.run("kubectl", f"--namespace={namespace.name}", *words, **options)
