import pytest

from .kubeadm import DETAILS, container_of, probes_of, run_phases
from .kubeadm_cluster import OWN_CONTROL_PLANE, control_plane

PORT = 10259


@pytest.mark.behaviour("components/kubeadm-scheduler-probes", default="1.32", docs=DETAILS, **OWN_CONTROL_PLANE)
def test_kubeadm_scheduler_probes(cluster, observed, tmp_path):
    """kubeadm's scheduler pod MUST be probed at /livez, and for readiness at /readyz, where the scheduler answers."""
    run_phases(cluster, tmp_path, "control-plane scheduler")
    paths = {kind: probe["path"] for kind, probe in probes_of(container_of(tmp_path, "kube-scheduler")).items()}
    if set(paths.values()) == {"/healthz"}:
        return observed.absent("every probe asks /healthz")
    assert paths == {"liveness": "/livez", "readiness": "/readyz", "startup": "/livez"}

    with control_plane(cluster, tmp_path) as (host, _):
        host.run("kube-scheduler")
        host.wait("the scheduler to serve", lambda: host.is_healthy(PORT))
        for path in ("/livez", "/readyz"):
            cluster.until(f"{path} to be ok", lambda path=path: host.get(PORT, path, tls=True) == (200, "ok"))
    return observed.present()
