import pytest


@pytest.mark.behaviour(
    "api/leader-election-flow-schemas-removed",
    default="1.34",
    introduced="1.20",
    needs="cluster-changes",  # it impersonates the control plane
    breaking=True,
    remedy="Elect leaders through Leases. Those through ConfigMaps or Endpoints lose their priority.",
)
def test_leader_election_flow_schemas_removed(cluster, observed):
    """A kube-system account's read of a ConfigMap MUST NOT get the priority of leader election.

    The control, a request for a Lease by the scheduler, does.
    """

    def level(user, path):
        headers = {"Impersonate-User": user}
        return cluster.api.get(path, headers=headers).headers.get("X-Kubernetes-PF-PriorityLevel-UID")

    if not cluster.serves("PriorityLevelConfiguration"):
        assert not cluster.version.at_least("1.20"), "it serves no priority levels"
        return observed.present("there are no priority levels yet")
    election = cluster.get("PriorityLevelConfiguration", "leader-election")["metadata"]["uid"]
    assert level("system:kube-scheduler", "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/none") == election
    found = level("system:serviceaccount:kube-system:none", "/api/v1/namespaces/kube-system/configmaps/none")
    if found == election:
        return observed.absent("it gets that priority")
    assert found and not cluster.find("FlowSchema", "workload-leader-election")
    return observed.present()
