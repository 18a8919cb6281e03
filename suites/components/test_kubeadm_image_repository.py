import pytest

from kubematrix.testing import KnownBug

from .kubeadm import listed_images

REPOSITORY = "registry.example/team"


@pytest.mark.behaviour(
    "components/kubeadm-image-repository",
    needs=["binaries"],
    docs="https://kubernetes.io/docs/reference/setup-tools/kubeadm/kubeadm-init/#custom-images",
    apart=True,
    seconds=3,
    known=KnownBug(
        versions="1.21.0..1.21.1",
        symptom="team/coredns/coredns",
        reason="kubeadm keeps CoreDNS in a folder of its own beneath a custom repository.",
        link="https://github.com/kubernetes/kubernetes/pull/102502",
    ),
)
def test_kubeadm_image_repository(cluster, observed, tmp_path):
    """With imageRepository, kubeadm MUST ask for each of its images directly beneath that repository.

    That includes CoreDNS, which the default registry keeps under coredns/coredns from 1.21. 1.21.0 and 1.21.1 wrongly
    keep that extra folder beneath a custom repository too.
    """
    usual = listed_images(cluster, tmp_path)
    assert {"coredns", "etcd", "kube-apiserver"} <= set(usual), usual
    assert not any(image.startswith(REPOSITORY) for image in usual.values()), usual
    expected = {name: f"{REPOSITORY}/{image.rpartition('/')[2]}" for name, image in usual.items()}
    listed = listed_images(cluster, tmp_path, imageRepository=REPOSITORY)
    assert listed == expected, f"kubeadm asks for {' '.join(listed.values())}"
    return observed.present()
