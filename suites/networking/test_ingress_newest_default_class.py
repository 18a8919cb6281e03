import pytest

from kubematrix.testing import dig

from .ingresses import try_ingress

CLASS = "networking/default-ingress-class.yaml"


@pytest.mark.behaviour(
    "networking/ingress-newest-default-class",
    default="1.25",
    needs=["cluster-changes"],
    docs="https://kubernetes.io/docs/concepts/services-networking/ingress/#default-ingress-class",
    breaking=True,
    remedy="Keep one IngressClass marked as the default: with several, a new Ingress silently goes to the newest.",
    alone=True,
    seconds=3,
)
def test_ingress_newest_default_class(cluster, namespace, observed):
    """Of several default IngressClasses, a new Ingress that names no class MUST be given the newest."""
    if not cluster.serves("IngressClass"):
        return observed.absent("there is no IngressClass")

    def given():
        reply = try_ingress(namespace, cluster.api_version("Ingress"))
        return dig(reply.body, "spec.ingressClassName") if reply.ok else f"{reply.status} {reply.message}"

    def now():
        return cluster.try_create(CLASS, name=namespace.name, dry_run=True).require()["metadata"]["creationTimestamp"]

    if given():
        pytest.skip("needs a cluster with no default IngressClass: the test's would take over its new Ingresses.")
    last, stamp = None, ""
    # In this order, so that neither the first name nor the last is always the newest.
    for name in (f"{namespace.name}-{letter}" for letter in "mza"):
        namespace.until("the next second", now, stamp.__lt__, judged=False)
        stamp = cluster.create(CLASS, name=name)["metadata"]["creationTimestamp"]
        seen = namespace.until("the new class to count", given, lambda seen, last=last: seen != last, seconds=30)
        if last and seen.startswith("403") and "2 default IngressClasses were found" in seen:
            return observed.absent("with two defaults, the Ingress is refused")
        assert seen == name
        last = name
    return observed.present()
