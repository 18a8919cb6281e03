import pytest

from kubematrix.testing import ObjectsWith

from .kubeadm import DETAILS, PROGRAMS_ONLY, container_of, probes_of, run_phases


@pytest.mark.behaviour(
    "components/kubeadm-etcd-probes",
    default="1.31",
    docs=DETAILS,
    breaking=True,
    affects=ObjectsWith(
        "etcd.local.imageTag", r"v?3\.([0-3]\.\d+|4\.(1?\d|2[0-8])|5\.(\d|10))(\D.*)?", kind="ClusterConfiguration"
    ),
    harm="stops",
    remedy="Upgrade etcd to 3.5.11 or later first.",
    seconds=3,
    **PROGRAMS_ONLY,
)
def test_kubeadm_etcd_probes(cluster, observed, tmp_path):
    """kubeadm's etcd pod MUST be probed at /livez and /readyz, whichever etcd it is pinned to.

    etcd has those paths from 3.4.29 and 3.5.11. The test reads the manifest, and runs no etcd.
    """

    def probed(**local):
        settings = run_phases(cluster, tmp_path, "etcd local", etcd={"local": local})
        probes = probes_of(container_of(tmp_path, "etcd"))
        return settings, {kind: probe["path"].partition("?")[0] for kind, probe in probes.items()}

    control, paths = probed(imageTag="3.5.11-0")
    if set(paths.values()) == {"/health"}:
        return observed.absent("its probes ask /health")
    assert paths == {"liveness": "/livez", "readiness": "/readyz", "startup": "/readyz"}
    pinned, paths_when_pinned = probed(imageTag="3.5.10-0")
    assert paths_when_pinned == paths == probed()[1]
    observed.affected(pinned, control=control)
    observed.affected(probed(imageTag="3.4.28-0")[0], control=probed(imageTag="3.4.29-0")[0])
    return observed.present()
