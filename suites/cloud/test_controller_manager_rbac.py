import itertools

import pytest

from kubematrix.parts.cloud_provider import grant_provider_role
from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

BUILT_IN = {"kubernetes.io/bootstrapping": "rbac-defaults"}
PROVIDERS = [
    "cloud-controller-manager",
    "system:cloud-controller-manager",
    "system:serviceaccount:kube-system:cloud-controller-manager",
]


def right_to_patch(cluster, user, resource, subresource):
    accounts = ["system:serviceaccounts", "system:serviceaccounts:kube-system"] * ("serviceaccount" in user)
    attributes = {"verb": "patch", "resource": resource, "subresource": subresource}
    spec = {"user": user, "groups": ["system:authenticated", *accounts], "resourceAttributes": attributes}
    return cluster.create({"kind": "SubjectAccessReview", "spec": spec})["status"]


@pytest.mark.behaviour(
    "cloud/controller-manager-rbac",
    needs=["cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/architecture/cloud-controller/#authorization",
        "https://kep.k8s.io/2392",
    ],
)
def test_controller_manager_rbac(cluster, namespace, observed):
    """A cloud provider MUST be unable to patch Nodes or a Service's status until it brings a role of its own.

    Vendors' notes name the ClusterRole system:cloud-controller-manager. It comes from their manifests, not Kubernetes.
    """
    built_in = cluster.list("ClusterRole", labels=BUILT_IN)
    names = {role["metadata"]["name"] for role in built_in}
    assert "system:controller:service-controller" in names and "system:cloud-controller-manager" not in names

    user = f"{namespace.name}-cloud-provider"
    namespace.create("service.yaml", name="web")
    with fake_nodes(cluster, namespace) as nodes:
        paths = [cluster.path("Node", nodes.names[0]), namespace.path("Service", "web", "status")]

        def patch(path):
            mark, style = {"metadata": {"annotations": {"kubematrix/by": user}}}, "application/merge-patch+json"
            return cluster.api.request("PATCH", path, mark, headers={"Impersonate-User": user}, content_type=style)

        assert [patch(path).status for path in paths] == [403, 403]
        grant_provider_role(cluster, user)
        for path in paths:
            assert dig(patch(path).require(), "metadata.annotations", {}).get("kubematrix/by") == user
        assert patch(namespace.path("ServiceAccount", "default")).status == 403

    # A real provider's identity may have these rights, but only by a binding that came with the provider.
    has_no_provider = cluster.disposable
    defaults = [binding["metadata"]["name"] for binding in cluster.list("ClusterRoleBinding", labels=BUILT_IN)]
    for provider, target in itertools.product(PROVIDERS, [("nodes", ""), ("services", "status")]):
        right = right_to_patch(cluster, provider, *target)
        by_default = any(f'Binding "{name}"' in right.get("reason", "") for name in defaults)
        assert not (right["allowed"] and (by_default or has_no_provider)), (
            f"{provider} has a right of Kubernetes' own: {right}"
        )
    return observed.present()
