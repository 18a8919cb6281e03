import json
import re

import pytest

from kubematrix.testing import KnownBug

from .kubeadm import DOCS, own_format, run_in, takes_argument_lists, write_configuration
from .kubeadm_cluster import NODE, OWN_CONTROL_PLANE, initialised

SUPPORTED, INVENTED = "kubelet.config.k8s.io/v1beta1", "kubelet.config.k8s.io/v1alpha9"


@pytest.mark.behaviour(
    "components/kubeadm-plan-ignores-component-config",
    default="1.29",
    docs=[f"{DOCS}kubeadm-upgrade/", "https://github.com/kubernetes/kubernetes/pull/120788"],
    breaking=True,
    remedy="Edit the ConfigMaps kubelet-config and kube-proxy, and leave their documents out of --config.",
    known=KnownBug(
        versions="1.30.0..1.30.10",
        symptom="nil pointer dereference",
        reason="kubeadm panics on a --config that has no UpgradeConfiguration.",
        link="https://github.com/kubernetes/kubeadm/issues/3161",
        measured="1.30.3",
    ),
    **OWN_CONTROL_PLANE,
)
def test_kubeadm_plan_ignores_component_config(cluster, observed, tmp_path):
    """`kubeadm upgrade plan` MUST NOT read a KubeletConfiguration in --config, and so must not mind its version."""
    target = f"v1.{cluster.version.minor}.99"  # with nothing to upgrade to, it prints no plan
    file = tmp_path / "plan.yaml"
    upgrade = {"apiVersion": own_format(cluster), "kind": "UpgradeConfiguration"}
    others = [upgrade] if takes_argument_lists(cluster) else []

    def plan(version):
        kubelet = {"apiVersion": version, "kind": "KubeletConfiguration"}
        # No pod can run here, which one of the checks would wait for.
        command = ["upgrade", "plan", target, "--config=/plan.yaml", "--ignore-preflight-errors=all"]
        file.write_text("\n---\n".join(map(json.dumps, [*others, kubelet])))
        done = run_in(cluster, tmp_path, *command)
        if "no InitConfiguration or ClusterConfiguration" in done.stderr:  # the oldest want the whole configuration
            write_configuration(cluster, file, NODE, others=[kubelet])
            done = run_in(cluster, tmp_path, *command)
        return done

    with initialised(cluster, tmp_path):
        usual, odd = plan(SUPPORTED), plan(INVENTED)
    assert usual.ok and "Cluster version" in usual.stdout, usual.stderr
    if not odd.ok:
        assert re.search(f'(apiVersion|for version):? "?{INVENTED}', odd.stderr), odd.stderr
        return observed.absent("it reads the document, and fails on its version")
    if re.search(r"kubelet\.config\.k8s\.io +v1alpha9 +v1beta1 +yes", odd.stdout):
        return observed.absent("it reads the document, and asks for a manual upgrade")
    for planned in (usual, odd):
        assert re.search(r"kubelet\.config\.k8s\.io +v1beta1 +v1beta1 +no", planned.stdout), planned.stdout
    return observed.present()
