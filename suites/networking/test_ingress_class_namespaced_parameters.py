import pytest

PARAMETERS = {"apiGroup": "kubematrix.example", "kind": "Settings", "name": "shop"}


@pytest.mark.behaviour(
    "networking/ingress-class-namespaced-parameters",
    gate="IngressClassNamespacedParams",
    alpha="1.21",
    default="1.22",
    stable="1.23",
    needs=["cluster-changes"],
    docs=[
        "https://kubernetes.io/docs/concepts/services-networking/ingress/#ingressclass-scope",
        "https://kep.k8s.io/2365",
    ],
)
def test_ingress_class_namespaced_parameters(cluster, namespace, observed):
    """An IngressClass's parameters MUST keep the scope Namespace, need a namespace with it, and default to Cluster."""
    if not cluster.serves("IngressClass"):
        return observed.absent("there is no IngressClass")

    def dry_run(**more):
        spec = {"controller": "kubematrix.example/none", "parameters": PARAMETERS | more}
        return cluster.try_create(
            {"kind": "IngressClass", "metadata": {"name": namespace.name}, "spec": spec}, dry_run=True
        )

    place = {"scope": "Namespace", "namespace": namespace.name}
    kept = dry_run(**place).require()["spec"]["parameters"]
    if {name: value for name, value in kept.items() if value} == PARAMETERS:  # 1.21 answers with a null scope
        return observed.absent("both fields are dropped")
    assert kept == PARAMETERS | place
    assert (nowhere := dry_run(scope="Namespace")).refused("spec.parameters.namespace"), nowhere
    assert dry_run().require()["spec"]["parameters"] == PARAMETERS | {"scope": "Cluster"}
    return observed.present()
