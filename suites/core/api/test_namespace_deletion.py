import pytest

from kubematrix.testing import dig

from ...samples import NO_NODE, service

FINALIZER = "kubematrix.test/held"
KINDS = ("Pod", "Service")
SECONDS = 60


def contents(namespace):
    """What the test put there, unless it is being deleted."""
    found = {kind: namespace.find(kind, "content") for kind in KINDS}
    return {kind: dig(one, "metadata.deletionTimestamp", "staying") for kind, one in found.items() if one}


@pytest.mark.behaviour(
    "core/namespace-deletion",
    needs=["controllers", "cluster-changes"],
    uses="namespace-controller",
    docs="https://kubernetes.io/docs/tasks/administer-cluster/namespaces/#deleting-a-namespace",
    seconds=10,
)
def test_namespace_deletion(cluster, namespace, observed):
    """A deleted namespace MUST lose its pods and Services, and stay in Terminating while a finalizer holds it.

    Made again, it is empty.
    """
    doomed = cluster.new_namespace()
    for one in (doomed, namespace):
        one.create(one.pod("content", nodeSelector=NO_NODE))
        one.create(service()(one, "content"))

    def finalize(edit):
        def attempt():
            found = cluster.get("Namespace", doomed.name)
            found["spec"] = {"finalizers": edit(dig(found, "spec.finalizers", []))}
            return cluster.api.request("PUT", cluster.path("Namespace", doomed.name, "finalize"), found)

        cluster.until("/finalize to meet no conflict", attempt, lambda reply: reply.status != 409).require()

    finalize(lambda finalizers: [*finalizers, FINALIZER])
    try:
        cluster.delete("Namespace", doomed.name)
        cluster.until(
            "the deleted namespace to lose its pod and Service",
            lambda: contents(doomed),
            lambda left: not left,
            seconds=SECONDS,
        )
        held = cluster.wait(
            "Namespace",
            doomed.name,
            lambda found: dig(found, "spec.finalizers") == [FINALIZER],
            "to be held by the test's finalizer alone",
            seconds=SECONDS,
        )
        phase = dig(held, "status.phase")
        assert phase == "Terminating", f"a namespace that a finalizer holds should be Terminating, but is {phase}"
    finally:
        if cluster.find("Namespace", doomed.name):
            finalize(lambda finalizers: [one for one in finalizers if one != FINALIZER])
    cluster.wait_gone("Namespace", doomed.name, seconds=SECONDS)

    cluster.create({"kind": "Namespace", "metadata": {"name": doomed.name}})
    left = [f"{kind} {one['metadata']['name']}" for kind in KINDS for one in doomed.list(kind)]
    assert not left, f"a namespace that is made again should be empty, but holds {left}"
    others = contents(namespace)
    assert others == dict.fromkeys(KINDS, "staying"), f"another namespace's pod and Service should stay, but: {others}"
    return observed.present()
