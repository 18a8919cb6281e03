import pytest

from kubematrix.testing import dig

from .ingresses import try_ingress


@pytest.mark.behaviour(
    "networking/ingress-default-class",
    default="1.18",
    stable="1.19",
    needs=["cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/ingress/#default-ingress-class",
        "https://kep.k8s.io/1453",
    ],
    alone=True,
    seconds=1,
)
def test_ingress_default_class(cluster, namespace, observed):
    """A new Ingress that names no class MUST be given the IngressClass that is marked as the default."""

    def given_class():
        return dig(try_ingress(namespace, cluster.api_version("Ingress")).require(), "spec.ingressClassName")

    before = given_class()
    if not cluster.serves("IngressClass"):
        assert before is None
        return observed.absent("there is no IngressClass, and the field stays unset")
    if before:
        # A second default would take over, or block, the Ingresses that others create meanwhile.
        annotations = dig(cluster.get("IngressClass", before), "metadata.annotations", {})
        assert annotations.get("ingressclass.kubernetes.io/is-default-class") == "true"
        return observed.present(f"it was given the cluster's own default, {before}")

    cluster.create("networking/default-ingress-class.yaml", name=namespace.name)
    namespace.until("an Ingress to be given the class", given_class, lambda name: name == namespace.name, seconds=30)
    return observed.present()
