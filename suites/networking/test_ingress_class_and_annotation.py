import pytest

ANNOTATION = "kubernetes.io/ingress.class"


@pytest.mark.behaviour(
    "networking/ingress-class-and-annotation",
    default="1.27",
    docs="https://kubernetes.io/docs/concepts/services-networking/ingress/#deprecated-annotation",
)
def test_ingress_class_and_annotation(namespace, observed):
    """A new Ingress MUST be allowed both ingressClassName and the old class annotation if they agree, and only then."""

    def dry_run(annotations):
        ingress = namespace.render("networking/ingress.yaml", api_version=namespace.api_version("Ingress"))
        ingress["metadata"]["annotations"] = annotations
        ingress["spec"]["ingressClassName"] = "one"
        return namespace.try_create(ingress, dry_run=True)

    alone, agreeing, differing = dry_run({}), dry_run({ANNOTATION: "one"}), dry_run({ANNOTATION: "other"})
    if alone.dropped("spec.ingressClassName"):
        return observed.absent("there is no ingressClassName")
    alone.require()
    if agreeing.status == 422 and "when the class field is also set" in agreeing.message:
        return observed.absent("having both is refused, though they agree")
    kept = agreeing.require()
    assert kept["spec"]["ingressClassName"] == kept["metadata"]["annotations"][ANNOTATION] == "one"
    assert differing.status == 422 and "must match" in differing.message, differing
    return observed.present()
