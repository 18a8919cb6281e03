import re

import pytest

from kubematrix.testing import ApiVersion

from ..tables import row
from .kubeadm import FORMAT_DOCS, PROGRAMS_ONLY, images_in, try_listing


def removed(name, default, remedy, **marker):
    version = f"kubeadm.k8s.io/{name}"
    return row(
        f"components/kubeadm-{name}-removed",
        f"kubeadm MUST refuse a configuration file in {version}.",
        default,
        version,
        affects=ApiVersion(version, ("InitConfiguration", "ClusterConfiguration", "JoinConfiguration")),
        harm="stops",
        remedy=remedy,
        docs=FORMAT_DOCS,
        seconds=2,
        **PROGRAMS_ONLY,
        **marker,
    )


ROWS = [
    removed("v1beta1", "1.22", "Run kubeadm config migrate with kubeadm 1.21."),
    removed("v1beta2", "1.27", "Run kubeadm config migrate with kubeadm 1.26."),
    removed(
        "v1beta3",
        "1.37",
        "Run kubeadm config migrate with kubeadm 1.36. In patches, extraArgs becomes a list.",
        introduced="1.22",
    ),
]


@pytest.mark.parametrize("version", ROWS)
def test_kubeadm_format_removed(cluster, observed, tmp_path, version):
    """The control is the same file in the version that this kubeadm prints its defaults in."""
    twin, usual = try_listing(cluster, tmp_path)
    assert "kube-apiserver" in images_in(usual), usual
    settings, listed = try_listing(cluster, tmp_path, apiVersion=version)
    if listed.ok:
        assert images_in(listed) == images_in(usual)
        return observed.absent("it reads the file, and lists the images")
    assert re.search(f'(old API spec:|is registered for version) "{re.escape(version)}"', listed.stderr), listed
    observed.affected(settings, control=twin)
    return observed.present()
