import pytest

from .archives import observe_unshipped


@pytest.mark.behaviour(
    "components/cloud-controller-manager-unshipped",
    default="1.16",
    docs=[
        "https://kubernetes.io/docs/concepts/architecture/cloud-controller/",
        "https://github.com/kubernetes/kubernetes/pull/81029",
    ],
    breaking=True,
    remedy="Take the cloud controller manager from your cloud's own project.",
    seconds=20,
    unverified="It has run only on archives made for the purpose, never on the official ones.",
)
def test_cloud_controller_manager_unshipped(cluster, observed):
    """The official server archive MUST hold neither an executable nor an image of cloud-controller-manager.

    Each provider ships its own. This row is about upstream's archive, whatever the cluster runs.
    """
    observe_unshipped(cluster, observed, "cloud-controller-manager")
