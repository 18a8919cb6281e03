import pytest

from .own import OWN_NODE


@pytest.mark.behaviour(
    "node/kubelet-api-rate",
    default="1.27",
    **OWN_NODE,
    docs="https://kubernetes.io/docs/reference/config-api/kubelet-config.v1beta1/",
    seconds=6,
)
def test_kubelet_api_rate(node, observed):
    """A kubelet whose file doesn't set them MUST say that it runs with a kubeAPIQPS of 50 and a kubeAPIBurst of 100."""
    node.start({"kubeAPIQPS": None, "kubeAPIBurst": None})
    settings = node.settings()
    if (rate := (settings["kubeAPIQPS"], settings["kubeAPIBurst"])) == (5, 10):
        return observed.absent("they are 5 and 10")
    assert rate == (50, 100)
    return observed.present()
