import pytest

from .kubeadm import listed_images

EXTERNAL = {"external": {"endpoints": ["https://192.0.2.10:2379"], "caFile": "", "certFile": "", "keyFile": ""}}


@pytest.mark.behaviour(
    "components/kubeadm-external-etcd",
    needs=["binaries"],
    docs="https://kubernetes.io/docs/setup/production-environment/tools/kubeadm/high-availability/",
    apart=True,
    seconds=3,
)
def test_kubeadm_external_etcd(cluster, observed, tmp_path):
    """With etcd.external, kubeadm MUST ask for every image that it otherwise does, except etcd's."""
    usual = listed_images(cluster, tmp_path)
    assert {"etcd", "kube-apiserver"} <= set(usual), usual
    del usual["etcd"]
    assert listed_images(cluster, tmp_path, etcd=EXTERNAL) == usual
    return observed.present()
