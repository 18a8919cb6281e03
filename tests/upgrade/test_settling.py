from unittest.mock import Mock

import pytest

from kubematrix.model.errors import ClusterError
from kubematrix.upgrade import settling


@pytest.fixture
def looks(monkeypatch):
    """What each look at the cluster finds. After these it is calm."""
    found = []
    monkeypatch.setattr(settling.volumes, "provide", lambda api: None)
    monkeypatch.setattr(settling, "everything", lambda api, resource: [])
    monkeypatch.setattr(settling, "_obstacles", lambda api: found.pop(0) if found else {})
    return found


def test_a_moment_of_calm_at_the_deadline_is_not_settled(looks):
    looks += [{}, {"Pod a": "it is not ready"}]
    assert settling.settle(None, 0, lambda: None) == {"Pod a": "it is not ready"}


def test_calm_counts_only_while_the_components_live(looks, monkeypatch):
    monkeypatch.setattr(settling, "_STEADY_SECONDS", 0)
    looks += [{"Pod a": "it is not ready"}]
    assert settling.settle(None, 60, lambda: None) == {}
    with pytest.raises(ClusterError):
        settling.settle(None, 60, Mock(side_effect=ClusterError("kubelet-node-2 ended")))
