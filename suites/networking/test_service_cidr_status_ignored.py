import pytest

from kubematrix.testing import condition

MADE_UP = {
    "type": "MadeUp",
    "status": "True",
    "reason": "Test",
    "message": "",
    "lastTransitionTime": "2020-01-01T00:00:00Z",
}
STATUS = {"status": {"conditions": [MADE_UP]}}


@pytest.mark.behaviour(
    "networking/service-cidr-status-ignored",
    gate="ServiceCIDRStatusFieldWiping",
    default="1.36",
    needs=["cluster-changes"],
    docs="https://kubernetes.io/docs/reference/kubernetes-api/cluster-resources/service-cidr-v1/",
    breaking=True,
    remedy="Have controllers write a ServiceCIDR's status through /status.",
)
def test_service_cidr_status_ignored(cluster, namespace, observed):
    """A ServiceCIDR's status MUST be ignored in a create and in an update, and be writable only through /status."""
    if not cluster.serves("ServiceCIDR"):
        return observed.absent("there is no ServiceCIDR")

    def patch(subresource=None):
        path = cluster.path("ServiceCIDR", "kubernetes", subresource)
        merge = "application/merge-patch+json"
        return cluster.api.request("PATCH", path, STATUS, params={"dryRun": "All"}, content_type=merge)

    def keeps(reply):
        return bool(condition(reply.require(), MADE_UP["type"]))

    # All are dry runs, as any test's Service could be given an address from a real range.
    new = cluster.render("service-cidr.yaml", name=namespace.name, cidr="198.18.242.0/28") | STATUS
    if keeps(cluster.try_create(new, dry_run=True)):
        assert not cluster.find("ServiceCIDR", "kubernetes") or keeps(patch()), "only an update ignores the status"
        return observed.absent("the status is kept")
    assert not keeps(patch()), "an update changes the status"
    assert keeps(patch("status")), "/status ignores it too"
    return observed.present()
