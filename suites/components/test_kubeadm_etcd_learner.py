import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from kubematrix.parts.static_pods import StaticPods
from kubematrix.testing import metric_samples

from .kubeadm import own_format, run_in, run_phases, socket_beside
from .kubeadm_cluster import OWN_CONTROL_PLANE, initialised

ADDRESS = "192.0.2.2"
FIRST_METRICS, SECOND_METRICS = 2381, 2382
# Both members share one loopback.
APART = {"listen-client-urls": f"https://{ADDRESS}:2379", "listen-metrics-urls": f"http://127.0.0.1:{SECOND_METRICS}"}
SHARED_FILES = ["admin.conf", "pki/ca.crt", "pki/ca.key", "pki/etcd/ca.crt", "pki/etcd/ca.key"]
OTHER_PHASES = "preflight,control-plane-prepare,kubelet-start,kubelet-wait-bootstrap"
OTHER_PHASES += ",control-plane-join,wait-control-plane"
MANIFEST = "etc/kubernetes/manifests/etcd.yaml"


def prepare(cluster, first, root):
    """Gives the second host what the earlier phases of a join would."""
    (root / "etc/kubernetes/pki/etcd").mkdir(parents=True)
    for name in SHARED_FILES:
        shutil.copy(first / "etc/kubernetes" / name, root / "etc/kubernetes" / name)
    endpoint = {"advertiseAddress": ADDRESS}
    phases = [f"certs etcd-{name}" for name in ("server", "peer", "healthcheck-client")]
    run_phases(cluster, root, *phases, node="second", endpoint=endpoint)
    joining = {
        "apiVersion": own_format(cluster),
        "kind": "JoinConfiguration",
        "discovery": {"file": {"kubeConfigPath": "/etc/kubernetes/admin.conf"}},
        "nodeRegistration": {"name": "second", "criSocket": socket_beside(root / "join.yaml")},
        "controlPlane": {"localAPIEndpoint": endpoint},
    }
    (root / "join.yaml").write_text(json.dumps(joining))


def join_etcd(cluster, root):
    """The phase has moved, and some releases have both places, of which one does nothing."""
    done = run_in(cluster, root, "join", "phase", "control-plane-join", "etcd", "--config", "/join.yaml")
    if (root / MANIFEST).exists() or not (done.ok or "unknown" in done.stderr):
        return done
    # 1.33 hides the new phase, and in 1.34 it takes no --config, so it runs as a join with all the others skipped.
    return run_in(cluster, root, "join", "--config", "/join.yaml", f"--skip-phases={OTHER_PHASES}")


@pytest.mark.behaviour(
    "components/kubeadm-etcd-learner",
    default="1.29",
    stable="1.32",
    docs="https://kep.k8s.io/3614",
    **OWN_CONTROL_PLANE | {"seconds": 25},
)
def test_kubeadm_etcd_learner(cluster, observed, tmp_path):
    """kubeadm MUST add a joining control plane's etcd member as a learner, and then promote it to vote."""
    first, second = tmp_path / "first", tmp_path / "second"
    first.mkdir()
    with initialised(cluster, first) as (host, _), StaticPods(cluster, second, "second", ADDRESS) as joiner:
        prepare(cluster, first, second)
        with ThreadPoolExecutor(1) as thread:
            joining = thread.submit(join_etcd, cluster, second)
            manifest = second / MANIFEST
            host.wait(
                "the second etcd's manifest", lambda: joining.done() or (manifest.exists() and manifest.read_text())
            )
            assert manifest.exists(), joining.result().stderr
            joiner.run("etcd", APART)
            joiner.wait("the join to end", joining.done)
            assert joining.result().ok, joining.result().stderr

        def metric(port, name):
            if page := host.get(port, "/metrics"):
                (sample,) = metric_samples(page.text, f"etcd_server_{name}")
                return sample.value
            return None

        cluster.until(
            "the second member to vote",
            lambda: (metric(SECOND_METRICS, "has_leader"), metric(SECOND_METRICS, "is_learner")) == (1, 0),
        )
        promotions = sum(metric(port, "learner_promote_successes") for port in (FIRST_METRICS, SECOND_METRICS))
    if promotions == 0:
        return observed.absent("the member voted from the start")
    assert promotions == 1
    return observed.present()
