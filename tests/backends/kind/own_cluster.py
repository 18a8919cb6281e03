"""Tests as a user writes them. test_real.py runs them on one kind cluster, which has every kind of setting."""

import json

import psutil
import pytest
import reaching

from kubematrix.parts.cloud_provider import EXCLUDED
from kubematrix.testing import Setup

POLICY = json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "Metadata"}]})
AWKWARD = 'a "b" $(HOME) 100% \\ é'
SETUP = Setup(
    gates={"MutatingAdmissionPolicy": True},
    runtime_config={"admissionregistration.k8s.io/v1beta1": True},
    flags={
        "apiserver": {"audit-policy-file": "{files}/policy.json", "audit-log-path": "{files}/audit.log"},
        "kubelet": {"node-labels": "flag=given"},
        "proxy": {"v": "2"},
    },
    env={component: {"GREETING": AWKWARD} for component in ("scheduler", "kubelet", "proxy")},
    kubelet_config={"maxPods": 77},
    proxy_config={"metricsBindAddress": "127.0.0.1:10999"},
    files={"policy.json": POLICY},
)
pytestmark = pytest.mark.behaviour(needs=["multi-node", "machines", "kubeadm"], setup=SETUP)


def node_names(cluster):
    return [node["metadata"]["name"] for node in cluster.nodes()]


def test_pods_reach_each_other_across_nodes(cluster, namespace):
    first, second = node_names(cluster)
    pods = {
        name: namespace.start(namespace.web_pod(name, nodeSelector={"kubernetes.io/hostname": node}))
        for name, node in {"a": first, "b": second}.items()
    }
    for client, server in ("ab", "ba"):
        assert namespace.fetch(client, f"http://{pods[server]['status']['podIP']}:8080").stdout.strip() == server


def test_gates_flags_and_files_reach_the_api_server(cluster, namespace):
    assert namespace.list("MutatingAdmissionPolicy") == []
    assert namespace.name in cluster.machine().path("/kubematrix/files/audit.log").read_text()


def test_settings_reach_every_node(cluster):
    for node in cluster.nodes():
        assert (node["status"]["capacity"]["pods"], node["metadata"]["labels"]["flag"]) == ("77", "given")
        with cluster.machine(node["metadata"]["name"]).socket() as metrics:
            metrics.connect(("127.0.0.1", 10999))


def test_a_load_balancer_may_use_every_node(cluster):
    assert [EXCLUDED in node["metadata"]["labels"] for node in cluster.nodes()] == [False, False]


def test_variables_reach_their_components_unchanged(cluster):
    processes = cluster.machine().path("/proc").glob("[0-9]*")
    greeted = set()
    for process in processes:
        try:
            if f"GREETING={AWKWARD}" in (process / "environ").read_text().split("\0"):
                greeted.add((process / "comm").read_text().strip())
        except OSError:
            continue
    assert {"kube-scheduler", "kubelet", "kube-proxy"} <= greeted
    assert "kube-apiserver" not in greeted


def test_logs_and_programs(cluster):
    logs = cluster.component_logs()
    assert {"apiserver", "etcd", "controller-manager", "scheduler"} <= set(logs)
    for node in node_names(cluster):
        assert 'FLAG: --v="2"' in logs[f"proxy-{node}"]
        assert logs[f"kubelet-{node}"]
        assert node in cluster.run("kubectl", "get", "nodes").stdout


def test_a_webhook_on_the_host_and_a_claim_on_the_worker(cluster, namespace):
    reaching.call_through_the_api_server(cluster, namespace)
    reaching.test_a_claim_without_a_class_gets_a_volume_until_it_is_deleted(cluster, namespace)


def test_fails_on_a_sound_cluster(cluster):
    pytest.fail("on purpose")


def restart_kubelet(cluster):
    def kubelets():
        return {child for child in psutil.Process(cluster.machine().pid).children() if child.name() == "kubelet"}

    (first,) = kubelets()
    first.kill()
    cluster.until("another kubelet", lambda: [child.pid for child in kubelets() - {first}])


def test_passes_while_the_node_restarts_its_kubelet(cluster):
    restart_kubelet(cluster)


def test_fails_after_that(cluster):
    pytest.fail("on purpose")
