import pytest

# The second was in use until 1.26.
LABELS = ("apiserver.kubernetes.io/identity", "k8s.io/component")


@pytest.mark.behaviour(
    "api/server-identity-lease",
    gate="APIServerIdentity",
    alpha="1.20",
    default="1.26",
    docs=["https://kubernetes.io/docs/concepts/architecture/leases/#api-server-identity", "https://kep.k8s.io/1965"],
    seconds=8,
)
def test_server_identity_lease(cluster, observed):
    """An API server MUST hold a Lease in kube-system that is labelled with its identity, and keep renewing it."""
    system = cluster.in_namespace("kube-system")

    def renewals():
        leases = (lease for label in LABELS for lease in system.list("Lease", labels={label: "kube-apiserver"}))
        return {lease["spec"]["holderIdentity"]: lease["spec"]["renewTime"] for lease in leases}

    if not (first := renewals()):
        return observed.absent("no Lease has either label")
    # The Lease of a server that has ended stays for an hour.
    cluster.until("a Lease to be renewed", renewals, lambda now: any(now.get(one, "") > first[one] for one in first))
    return observed.present()
