import pytest

from .archives import observe_unshipped


@pytest.mark.behaviour(
    "components/hyperkube-removed",
    default="1.17",
    docs=[
        "https://github.com/kubernetes/kubernetes/pull/83454",
        "https://github.com/kubernetes/kubernetes/pull/88676",
    ],
    breaking=True,
    remedy="Run each component's own binary or image.",
    seconds=20,
    unverified="It has run only on archives made for the purpose, never on the official ones.",
)
def test_hyperkube_removed(cluster, observed):
    """The official server archive MUST NOT hold hyperkube, the one executable that ran every component.

    An image of that name was published until 1.18. This row is about upstream's archive, whatever the cluster runs.
    """
    observe_unshipped(cluster, observed, "hyperkube")
