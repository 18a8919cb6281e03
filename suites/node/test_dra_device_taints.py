import pytest

from . import dra

KEY = "example.com/overheated"


@pytest.mark.behaviour(
    "node/dra-device-taints",
    gate="DRADeviceTaints",
    alpha="1.35",
    default="1.36",
    stable="1.37",
    docs=[dra.DOCS, "https://kep.k8s.io/5055"],
    seconds=6,
    **dra.MARKER,
)
def test_dra_device_taints(cluster, namespace, observed):
    """A tainted device MUST go only to a claim that tolerates it, and NoExecute MUST evict the other claims' pods.

    The gate came in 1.33. Until 1.35, NoExecute evicts the pods of claims that tolerate it too.
    """
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)

    def devices(*effects):
        return {name: {"taints": [{"key": KEY, "effect": effect} for effect in effects]} for name in ("gpu-0", "gpu-1")}

    with dra.device_pool(cluster, namespace) as pool:
        if "taints" not in pool.offer(devices("NoSchedule")):
            pool.ask("plain")
            pool.given("plain")
            return observed.absent("the taints are dropped, and any claim gets the device")
        pool.ask(
            "tolerant",
            pool.request(
                tolerations=[
                    {"key": KEY, "operator": "Exists", "effect": effect} for effect in ("NoSchedule", "NoExecute")
                ]
            ),
        )
        tolerations = pool.given("tolerant").get("tolerations")
        pool.ask("plain")
        pool.wait_refused("plain")
        pool.offer_instead(devices(), generation=2)
        pool.given("plain")
        assert not pool.is_evicted("plain")

        pool.offer_instead(devices("NoExecute"), generation=3)
        namespace.until("the pod plain to be evicted", lambda: pool.is_evicted("plain"))
        if not tolerations:
            namespace.until("the pod tolerant to be evicted", lambda: pool.is_evicted("tolerant"))
            return observed.absent("the allocation leaves out the tolerations, and both pods are evicted")
        assert not pool.is_evicted("tolerant")
    return observed.present()
