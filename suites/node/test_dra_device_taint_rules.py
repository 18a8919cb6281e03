import pytest

from kubematrix.testing import condition

from . import dra


@pytest.mark.behaviour(
    "node/dra-device-taint-rules",
    gate="DRADeviceTaintRules",
    alpha="1.35",
    default="1.37",
    stable="1.37",
    docs=[dra.DOCS, "https://kep.k8s.io/5055"],
    seconds=6,
    unverified="It has been seen present only with its gate, as 1.37 has not run.",
    **dra.MARKER,
)
def test_dra_device_taint_rules(cluster, namespace, observed):
    """A DeviceTaintRule with NoExecute MUST evict the pod of the device that it selects, and say so in its status.

    Before 1.36, turn on DRADeviceTaints too. With that gate, 1.33 and 1.34 have rules with no status.
    """
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)
    if not cluster.serves("DeviceTaintRule"):
        return observed.absent("no served version has devicetaintrules")
    resources = cluster.api.get(f"/apis/{cluster.api_version('DeviceTaintRule')}").require()["resources"]
    if "devicetaintrules/status" not in [resource["name"] for resource in resources]:
        return observed.absent("the rules are those of the first alpha, with no status")

    with dra.device_pool(cluster, namespace) as pool:
        pool.offer({"gpu-0": {}, "gpu-1": {}})
        for name in ("hit", "spared"):
            pool.ask(name)
        pool.given("spared")
        selector = {"driver": pool.driver, "device": pool.given("hit")["device"]}
        spec = {"deviceSelector": selector, "taint": {"key": "example.com/repair", "effect": "NoExecute"}}
        cluster.create({"kind": "DeviceTaintRule", "metadata": {"name": pool.driver}, "spec": spec})
        namespace.until("the pod hit to be evicted", lambda: pool.is_evicted("hit"))
        cluster.wait("DeviceTaintRule", pool.driver, lambda rule: condition(rule, "EvictionInProgress"), "to report")
        assert not pool.is_evicted("spared")
        (stored,) = cluster.list("ResourceSlice", fields={"spec.driver": pool.driver})
        assert stored["metadata"]["generation"] == 1, "the slice was changed"
    return observed.present()
