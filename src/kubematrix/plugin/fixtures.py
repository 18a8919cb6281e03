"""The fixtures. A test that asks for any of them runs once on each version."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from kubematrix.plugin.attempt import Attempt
    from kubematrix.plugin.scopes import Scopes
    from kubematrix.testing import Cluster, Namespace, Observed

ATTEMPT = pytest.StashKey["Attempt"]()
SCOPES: "pytest.StashKey[Scopes]" = pytest.StashKey()
WIDE = ("session_cluster", "module_cluster")
_NO_VERSION = "needs a cluster: run pytest with --k8s-version"


@pytest.fixture
def kubematrix_case(request: pytest.FixtureRequest) -> Iterator["Attempt"]:
    """Internal: ties a test to one version and its cluster."""
    attempt = request.node.stash.get(ATTEMPT, None)
    if attempt is None and request.config.pluginmanager.has_plugin("kubematrix-collection"):
        pytest.fail("name the cluster or namespace fixture as an argument, so that the test gets a version", False)
    if attempt is None:
        pytest.skip(_NO_VERSION)
    attempt.share_namespaces()
    yield attempt
    attempt.close()


@pytest.fixture
def cluster(kubematrix_case: "Attempt") -> "Cluster":
    """A real Kubernetes cluster, shared with other tests."""
    assert kubematrix_case.cluster
    return kubematrix_case.cluster


@pytest.fixture
def namespace(kubematrix_case: "Attempt") -> "Namespace":
    """A namespace of the test's own on that cluster, deleted afterwards."""
    assert kubematrix_case.cluster
    return kubematrix_case.cluster.new_namespace()


@pytest.fixture
def observed(kubematrix_case: "Attempt") -> "Observed":
    """Takes the test's observation: observed.present() or observed.absent()."""
    return kubematrix_case.start_observing()


@pytest.fixture(scope="module")
def module_cluster(request: pytest.FixtureRequest) -> Iterator["Cluster"]:
    """The test's cluster, for a module's or a class's fixtures. What is made through it lasts for the module."""
    yield from _lasting(request, "module_cluster")


@pytest.fixture(scope="session")
def session_cluster(request: pytest.FixtureRequest) -> Iterator["Cluster"]:
    """The test's cluster, for fixtures of any scope. What is made through it lasts for all the version's tests."""
    yield from _lasting(request, "session_cluster")


def _lasting(request: pytest.FixtureRequest, name: str) -> Iterator["Cluster"]:
    if SCOPES not in request.config.stash:
        pytest.skip(_NO_VERSION)
    with request.config.stash[SCOPES].cluster(name) as lasting:
        yield lasting
