import pytest

from .kubeadm import DOCS, PROGRAMS_ONLY, listed_images


@pytest.mark.behaviour(
    "components/kubeadm-default-registry",
    default="1.25",
    docs=[f"{DOCS}kubeadm-init/#custom-images", "https://kep.k8s.io/3000"],
    breaking=True,
    backported=("1.22.17", "1.23.15", "1.24.9"),
    remedy="Allow the registry that kubeadm config images list names, or set imageRepository.",
    unverified="The patches of 1.22 to 1.24 that have it have not run.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_default_registry(cluster, observed, tmp_path):
    """Without imageRepository, kubeadm MUST ask for all its images in the project's community-run registry."""
    images = listed_images(cluster, tmp_path)
    assert {"coredns", "etcd", "kube-apiserver", "pause"} <= set(images), images
    (registry,) = {image.partition("/")[0] for image in images.values()}
    if registry.startswith("k8s."):
        return observed.absent(f"they are in {registry}")
    assert registry.split(".")[:2] == ["registry", "k8s"], images
    return observed.present()
