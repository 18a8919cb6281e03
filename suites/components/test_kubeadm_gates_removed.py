import pytest

from kubematrix.testing import ObjectsWith

from ..tables import row
from .kubeadm import DOCS, PROGRAMS_ONLY, images_in, try_listing


def removed(default, gates, id=None, remedy="", **marker):
    """The first gate decides, so it must be one that every release since `introduced` has."""
    names = gates.split()
    return row(
        id or f"components/kubeadm-gates-removed-{default.replace('.', '-')}",
        f"kubeadm MUST refuse a ClusterConfiguration with any of these gates of its own: {', '.join(names)}.",
        default,
        names,
        affects=[ObjectsWith(f"featureGates.{name}", kind="ClusterConfiguration") for name in names],
        harm="stops",
        remedy=f"Remove the entry from featureGates, also in the ConfigMap kubeadm-config. {remedy}".strip(),
        docs=f"{DOCS}kubeadm-init/#feature-gates",
        seconds=2,
        **PROGRAMS_ONLY,
        **marker,
    )


ROWS = [
    removed("1.33", "EtcdLearnerMode", introduced="1.27"),
    removed("1.35", "WaitForAllControlPlaneComponents", "components/kubeadm-gates-removed", introduced="1.30"),
    removed("1.36", "ControlPlaneKubeletLocalMode", introduced="1.31"),
    removed(
        "1.37",
        "PublicKeysECDSA NodeLocalCRISocket",
        remedy="For ECDSA keys, set encryptionAlgorithm.",
        introduced="1.18",
    ),
]


@pytest.mark.parametrize("names", ROWS)
def test_kubeadm_gates_removed(cluster, observed, tmp_path, names):
    control, usual = try_listing(cluster, tmp_path, featureGates={})
    assert "kube-apiserver" in images_in(usual), usual
    for name in names:
        settings, listed = try_listing(cluster, tmp_path, featureGates={name: True})
        if listed.ok and name == names[0]:
            return observed.absent(f"it takes {name}")
        assert not listed.ok and f"{name} is not a valid feature name" in listed.stderr, listed
        observed.affected(settings, control=control)
    return observed.present()
