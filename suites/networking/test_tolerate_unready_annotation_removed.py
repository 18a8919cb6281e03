import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import Field, ObjectsWith, dig

from .forwarding import service
from .slices import NOWHERE

ANNOTATION = "service.alpha.kubernetes.io/tolerate-unready-endpoints"


@pytest.mark.behaviour(
    "networking/tolerate-unready-annotation-removed",
    default="1.24",
    needs=["controllers", "cluster-changes"],
    docs="https://github.com/kubernetes/kubernetes/blob/master/CHANGELOG/CHANGELOG-1.24.md",
    breaking=True,
    affects=ObjectsWith(
        f'metadata.annotations."{ANNOTATION}"',
        "1|t|T|true|True|TRUE",
        kind="Service",
        unless=Field("spec.publishNotReadyAddresses", "true"),
    ),
    harm="may-stop",
    remedy="Set the Service's publishNotReadyAddresses.",
    seconds=3,
)
def test_tolerate_unready_annotation_removed(cluster, namespace, observed):
    """The annotation tolerate-unready-endpoints MUST NOT publish an unready pod. publishNotReadyAddresses does."""

    def listed(name, annotations, **spec):
        """The Service, and the list of its Endpoints in which the pod is."""
        made = service(name, clusterIP="None", selector={"app": "web"}, **spec)
        made["metadata"]["annotations"] = annotations
        namespace.create(made)
        subset = namespace.wait("Endpoints", name, lambda found: dig(found, "subsets"), "to list the pod")["subsets"][0]
        return made, *(subset.keys() - {"ports"})

    with fake_nodes(cluster, namespace) as nodes:
        namespace.create(nodes.pod("web", labels={"app": "web"}, nodeName=nodes.names[0]))
        status = {"phase": "Running", "podIP": NOWHERE, "conditions": [{"type": "Ready", "status": "False"}]}
        namespace.patch("Pod", "web", {"status": status}, subresource="status")
        _, plain = listed("plain", {})
        control, by_field = listed("by-field", {ANNOTATION: "true"}, publishNotReadyAddresses=True)
        subject, by_annotation = listed("by-annotation", {ANNOTATION: "true"})

    assert (plain, by_field) == ("notReadyAddresses", "addresses")
    if by_annotation == "addresses":
        return observed.absent("the annotation alone publishes the pod")
    assert by_annotation == "notReadyAddresses"
    observed.affected(subject, control=control)
    return observed.present()
