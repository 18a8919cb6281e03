import json
import re
from datetime import datetime

import pytest

from kubematrix.parts.own_components import own_scheduler
from kubematrix.testing import condition

from ..node import dra

TIMEOUT, DEFAULT_TIMEOUT = 2, 10
PROFILE = {"pluginConfig": [{"name": "DynamicResources", "args": {"filterTimeout": f"{TIMEOUT}s"}}]}


def refuses_setting(cluster, folder):
    config = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": str(cluster.kubeconfig)},
        "profiles": [PROFILE],
    }
    (folder / "in.json").write_text(json.dumps(config))
    gates = ",".join(f"{name}={on}" for name, on in cluster.gates.items())
    flags = [f"--config={folder / 'in.json'}", f"--write-config-to={folder / 'out.yaml'}", f"--feature-gates={gates}"]
    output = cluster.run("kube-scheduler", *flags, "--secure-port=0")
    assert output.ok or re.search("filterTimeout|DynamicResourcesArgs", output.stderr), output
    # A scheduler whose plugin has no arguments writes them back as it found them.
    return not output.ok or "DynamicResourcesArgs" not in (folder / "out.yaml").read_text()


@pytest.mark.behaviour(
    "scheduling/dra-filter-timeout",
    gate="DRASchedulerFilterTimeout",
    also_gates="DynamicResourceAllocation",
    default="1.34",
    needs=["controllers", "binaries", "cluster-changes"],
    breaking=True,
    remedy="If the search for a claim's devices takes over 10 s on a node, raise filterTimeout of DynamicResources.",
    docs=[dra.DOCS, "https://kep.k8s.io/4381"],
    seconds=10,
)
def test_dra_filter_timeout(cluster, namespace, observed, tmp_path):
    """The scheduler MUST give up its search for a claim's devices on a node after the plugin's filterTimeout."""
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)
    if refuses_setting(cluster, tmp_path):
        return observed.absent("the scheduler doesn't take the setting")

    with dra.device_pool(cluster, namespace) as pool, own_scheduler(cluster, namespace.name, PROFILE):
        ours = {"schedulerName": namespace.name}
        pool.offer({f"gpu-{number}": {"attributes": {"rack": {"int": int(number == 0)}}} for number in range(40)})
        pool.ask("easy", pool.request(where="attributes.rack == 0"), pod=ours)
        pool.given("easy")

        # Each of the billions of ways to pick the many fails only at the last device.
        many = pool.request("many", where="attributes.rack == 0", count=19)
        last = pool.request("last", where="attributes.rack == 1")
        pool.ask("hard", many, last, constraints=[{"matchAttribute": f"{pool.driver}/rack"}], pod=ours)
        pod = namespace.wait("Pod", "hard", lambda pod: condition(pod, "PodScheduled"), "to be given up")
    verdict = condition(pod, "PodScheduled")
    assert "timed out trying to allocate devices" in verdict.get("message", ""), verdict
    times = (pod["metadata"]["creationTimestamp"], verdict["lastTransitionTime"])
    created, given_up = (datetime.strptime(time, "%Y-%m-%dT%H:%M:%S%z") for time in times)
    assert TIMEOUT <= (given_up - created).total_seconds() < DEFAULT_TIMEOUT
    return observed.present()
