import re

import pytest

from kubematrix.testing import ObjectsWith

from .kubeadm import DOCS, PROGRAMS_ONLY, images_in, try_listing


@pytest.mark.behaviour(
    "components/kubeadm-kube-dns-removed",
    default="1.21",
    docs=f"{DOCS}kubeadm-init-phase/#cmd-phase-addon",
    breaking=True,
    affects=ObjectsWith("dns.type", "kube-dns", kind="ClusterConfiguration"),
    harm="stops",
    remedy="Move to CoreDNS first, and remove dns.type.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_kube_dns_removed(cluster, observed, tmp_path):
    """kubeadm MUST NOT ask for the images of kube-dns when dns.type names it.

    The file is refused in v1beta2. Later formats lack the field, so kubeadm warns and takes CoreDNS.
    """
    control, usual = try_listing(cluster, tmp_path, dns={})
    assert "coredns" in images_in(usual), usual
    settings, listed = try_listing(cluster, tmp_path, dns={"type": "kube-dns"})
    if listed.ok and "k8s-dns-kube-dns" in images_in(listed):
        assert "coredns" not in images_in(listed), listed
        return observed.absent("it lists the images of kube-dns in place of CoreDNS")

    if listed.ok:
        assert images_in(listed) == images_in(usual) and re.search(r'unknown field "(dns\.)?type"', listed.stderr), (
            listed
        )
    else:
        assert re.search('"kube-dns" is no longer supported|unknown field "dns.type"', listed.stderr), listed
    observed.affected(settings, control=control)
    return observed.present()
