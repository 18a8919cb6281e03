import re

import pytest

from .kubeadm import DETAILS, PROGRAMS_ONLY, container_of, run_phases


@pytest.mark.behaviour(
    "components/kubeadm-etcd-3-6",
    default="1.34",
    docs=[DETAILS, "https://etcd.io/docs/v3.6/upgrades/upgrade_3_6/"],
    breaking=True,
    remedy="Reach a late etcd 3.5 first, and take flags that 3.6 dropped, such as enable-v2, out of extraArgs.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_etcd_3_6(cluster, observed, tmp_path):
    """kubeadm's etcd pod MUST run etcd 3.6 or later, with no flag that begins --experimental-."""
    run_phases(cluster, tmp_path, "etcd local")
    etcd = container_of(tmp_path, "etcd")
    line = tuple(map(int, re.search(r":v?(\d+)\.(\d+)\.", etcd["image"]).groups()))
    flags = {word.partition("=")[0] for word in etcd["command"]}
    if line < (3, 6):
        assert "--watch-progress-notify-interval" not in flags, "this etcd doesn't know that flag"
        return observed.absent(f"it runs {etcd['image']}")
    assert "--watch-progress-notify-interval" in flags, flags
    assert not [flag for flag in flags if flag.startswith("--experimental-")], flags
    return observed.present()
