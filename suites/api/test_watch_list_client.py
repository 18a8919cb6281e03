import json
from urllib.parse import parse_qs, urlsplit

import pytest

from kubematrix.testing import ClusterError

from .audit import audit_events, audited_apiserver


def kubeconfig_for(server):
    """The server's port in its own network is not the one through which the test reaches it."""
    port = server.admin.get("/api").require()["serverAddressByClientCIDRs"][0]["serverAddress"].rpartition(":")[2]
    token = server.admin.endpoint.headers()["Authorization"].removeprefix("Bearer ")
    place = {"server": f"https://127.0.0.1:{port}", "insecure-skip-tls-verify": True}
    return {
        "current-context": "only",
        "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
        "clusters": [{"name": "only", "cluster": place}],
        "users": [{"name": "only", "user": {"token": token}}],
    }


@pytest.mark.behaviour(
    "api/watch-list-client",
    gate="WatchListClient",
    also_gates="WatchList",
    alpha="1.30",
    default="1.35",
    needs="binaries",
    apart=True,
    docs="https://kep.k8s.io/3157",
    breaking=True,
    remedy="Behind a proxy or a fake API server that mishandles sendInitialEvents, give programs that are built on "
    "client-go 0.35 or later KUBE_FEATURE_WatchListClient=false.",
    seconds=8,
)
def test_watch_list_client(cluster, observed, tmp_path):
    """The scheduler MUST fill its cache of pods by a watch with sendInitialEvents, and MUST NOT list them.

    It stands for any client of client-go. The controller manager doesn't, as it opted in earlier.
    """
    log, output, kubeconfig = (tmp_path / name for name in ("audit.log", "scheduler.log", "kubeconfig"))
    flags = [
        f"--kubeconfig={kubeconfig}",
        "--secure-port=0",
        *([] if cluster.version.at_least("1.23") else ["--port=0"]),
    ]
    if cluster.gates:
        flags.append("--feature-gates=" + ",".join(f"{gate}={on}" for gate, on in cluster.gates.items()))
    machine = cluster.local_machine()

    with audited_apiserver(cluster, log, resources=[{"resources": ["pods"]}]) as server, output.open("wb") as said:
        kubeconfig.write_text(json.dumps(kubeconfig_for(server)))
        pods = "/api/v1/namespaces/kube-system/pods"
        server.admin.request(
            "POST", pods.replace("pods", "serviceaccounts"), {"metadata": {"name": "default"}}
        ).require()
        spec = {"automountServiceAccountToken": False, "containers": [{"name": "main", "image": "none"}]}
        server.admin.request("POST", pods, {"metadata": {"name": "existing"}, "spec": spec}).require()
        command = [cluster.program("kube-scheduler"), *flags, "--leader-elect=false"]
        with machine.running(command, said, cluster.local_environment(machine)) as scheduler:

            def judged():
                if scheduler.poll() is not None:
                    raise ClusterError(f"the test's own scheduler ended: {output.read_text()[-1500:]}")
                return server.admin.get(f"{pods}/existing").require()["status"].get("conditions")

            def reads():
                events = (one for one in audit_events(log) if one.get("userAgent", "").startswith("kube-scheduler"))
                return [
                    (one["verb"], parse_qs(urlsplit(one["requestURI"]).query).get("sendInitialEvents") == ["true"])
                    for one in events
                    if one["verb"] in ("list", "watch")
                ]

            cluster.until("the scheduler to find the pod unschedulable", judged)
            seen = cluster.until("its watch to be logged", reads, lambda seen: "watch" in dict(seen))

    if seen[0] == ("list", False):
        assert ("watch", True) not in seen
        return observed.absent("it lists the pods, and then watches them")
    assert seen[0] == ("watch", True) and "list" not in dict(seen), seen
    return observed.present()
