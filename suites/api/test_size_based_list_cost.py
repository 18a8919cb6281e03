import pytest

from kubematrix.parts.own_components import own_apiserver

from .metrics import Metrics

SEATS, SIZE = "apiserver_flowcontrol_work_estimated_seats", "apiserver_resource_size_estimate_bytes"
COUNT, BYTES = 3, 150_000
"""A seat is for 100 kB, or before for 100 objects."""
USER = {"Impersonate-User": "lister"}
"""An administrator is exempt, and this user is alone in the flow global-default."""


@pytest.mark.behaviour(
    "api/size-based-list-cost",
    gate="SizeBasedListCostEstimate",
    default="1.34",
    needs="binaries",
    apart=True,
    docs="https://kubernetes.io/docs/concepts/cluster-administration/flow-control/#seats-occupied-by-a-request",
    breaking=True,
    remedy="If clients that list large objects meet 429, page their lists, or raise their priority level's shares.",
    seconds=9,
)
def test_size_based_list_cost(cluster, observed):
    """A list of three objects of 150 kB MUST take five seats of its priority level, and a list of small ones one."""
    with own_apiserver(cluster, {"etcd-count-metric-poll-period": "1s"}) as server:
        api = server.admin.quiet
        for number in range(COUNT):
            secret = {"metadata": {"name": f"large-{number}"}, "stringData": {"text": "x" * BYTES}}
            api.request("POST", "/api/v1/namespaces/kube-system/secrets", secret).require()
        subjects, role = [{"kind": "User", "name": "lister"}], {"kind": "ClusterRole", "name": "cluster-admin"}
        binding = {"metadata": {"name": "lister"}, "subjects": subjects, "roleRef": role}
        api.request("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", binding).require()
        cluster.until("the user to be let in", lambda: api.get("/api/v1/namespaces", headers=USER).ok, judged=False)

        def estimated():
            metrics = Metrics(cluster, api)
            return [metrics.total(f"{SEATS}_{part}", '"global-default"') for part in ("count", "sum")]

        def measured():
            metrics = Metrics(cluster, api)
            counts = (metrics.total(f"apiserver_{name}_objects", '"secrets"') for name in ("storage", "resource"))
            return COUNT in counts and (not metrics.has(SIZE, '"secrets"') or metrics.total(SIZE, '"secrets"') > 0)

        def seats(resource):
            before = estimated()
            api.get(f"/api/v1/{resource}", headers=USER).require()
            requests, taken = (now - earlier for earlier, now in zip(before, estimated(), strict=True))
            assert requests == 1
            return taken

        if not Metrics(cluster, api).has(f"{SEATS}_count"):
            assert not cluster.version.at_least("1.25"), f"there is no {SEATS}"
            return observed.absent("the server doesn't report what it estimates, as it does from 1.25")
        cluster.until("the server to have measured the Secrets", measured, judged=False)
        small, large = seats("namespaces"), seats("secrets")
    observed.note(f"the small list took {small:g} seats, and the large one {large:g}")
    if small == large == 1:
        return observed.absent("both lists take one seat")
    assert (small, large) == (1, 5)
    return observed.present()
