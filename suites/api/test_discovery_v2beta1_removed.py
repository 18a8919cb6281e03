import pytest


@pytest.mark.behaviour(
    "api/discovery-v2beta1-removed",
    gate="AggregatedDiscoveryRemoveBetaType",
    default="1.33",
    docs=[
        "https://kubernetes.io/docs/concepts/overview/kubernetes-api/#aggregated-discovery",
        "https://kep.k8s.io/3352",
    ],
    breaking=True,
    remedy="Update clients that ask for aggregated discovery as v2beta1, or accept their slower discovery.",
    seconds=1,
)
def test_discovery_v2beta1_removed(cluster, observed):
    """Aggregated discovery MUST be served as v2 and no longer as v2beta1, whose clients fall back to the plain list.

    Vendors call v2beta1 deprecated in 1.33. It is switched off.
    """

    def discover(version, fallback=""):
        accept = f"application/json;g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList{fallback}"
        return cluster.api.get("/apis", headers={"Accept": accept})

    beta = discover("v2beta1")
    if beta.ok:
        assert beta.body["apiVersion"] == "apidiscovery.k8s.io/v2beta1"
        return observed.absent("v2beta1 is served")
    assert beta.status == 406, beta
    assert discover("v2beta1", ",application/json").require()["kind"] == "APIGroupList"
    stable = discover("v2")
    if stable.status == 406:
        return observed.absent("there is no aggregated discovery yet, in either version")
    assert stable.require()["apiVersion"] == "apidiscovery.k8s.io/v2"
    assert "apps" in [group["metadata"]["name"] for group in stable.body["items"]]
    return observed.present()
