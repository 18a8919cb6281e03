import re

import pytest

from .kubeadm import DOCS, NO_TOOLS, PROGRAMS_ONLY

KEY = re.compile("^[0-9a-f]{64}$", re.MULTILINE)


@pytest.mark.behaviour(
    "components/kubeadm-alpha-certs-removed",
    default="1.21",
    docs=f"{DOCS}kubeadm-certs/",
    breaking=True,
    remedy="Run kubeadm certs.",
    seconds=1,
    **PROGRAMS_ONLY,
)
def test_kubeadm_alpha_certs_removed(cluster, observed):
    """`kubeadm certs` MUST do the work of `kubeadm alpha certs`, which does it no more.

    The old command prints a help text and exits 0, so a job that renews certificates with it seems to succeed.
    """
    old = cluster.run("kubeadm", "alpha", "certs", "certificate-key", env=NO_TOOLS)
    if old.ok and KEY.search(old.stdout):
        return observed.absent("kubeadm alpha certs prints a key")
    assert "experimental sub-commands" in old.stdout or "unknown command" in old.stderr, old
    new = cluster.run("kubeadm", "certs", "certificate-key", env=NO_TOOLS)
    assert new.ok and KEY.search(new.stdout), new
    return observed.present()
