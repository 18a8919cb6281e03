import pytest

from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

from .placement import NEEDS, SECONDS, node_of, wait_turned_down

OVERHEAD = {"cpu": "23", "memory": "37Mi"}


@pytest.mark.behaviour(
    "core/runtime-class",
    gate="PodOverhead",
    alpha="1.16",
    default="1.18",
    stable="1.24",
    needs=NEEDS,
    uses=("built-in-admission", "scheduler"),
    docs="https://kubernetes.io/docs/concepts/scheduling-eviction/pod-overhead/",
    seconds=3,
)
def test_runtime_class(cluster, namespace, observed):
    """A pod MUST be scheduled with its RuntimeClass's overhead, and be refused if that class is missing or deleted.

    A class without overhead adds none, so its pod fits where an equal one with overhead doesn't.
    """
    heavy, light, missing = (f"{namespace.name}-{word}" for word in ("heavy", "light", "missing"))
    head = {"kind": "RuntimeClass", "handler": "kubematrix"}
    cluster.create(head | {"metadata": {"name": light}})
    stored = cluster.try_create(head | {"metadata": {"name": heavy}, "overhead": {"podFixed": OVERHEAD}})
    if stored.dropped("overhead"):
        return observed.absent("the class's overhead is dropped")
    stored.require()

    def is_refused(reply, name):
        return reply.status == 403 and f'RuntimeClass "{name}" not found' in reply.message

    with fake_nodes(cluster, namespace, resources={"cpu": "100"}) as nodes:

        def pod(name, runtime):
            return nodes.pod(name, requests={"cpu": "30"}, runtimeClassName=runtime)

        def wait_admission(what, done):
            dry = pod("dry", heavy)
            namespace.until(what, lambda: namespace.try_create(dry, dry_run=True), done, seconds=SECONDS)

        def create(name, runtime, wanted):
            found = dig(namespace.create(pod(name, runtime)), "spec.overhead")
            assert found == wanted, f"the pod {name} should have the overhead {wanted}, but has {found}"

        wait_admission("a pod of the new class to be accepted", lambda reply: reply.ok)
        create("heavy", heavy, OVERHEAD)
        node_of(namespace, "heavy")
        create("too-heavy", heavy, OVERHEAD)
        wait_turned_down(namespace, "too-heavy", "Insufficient cpu")
        create("light", light, None)
        node_of(namespace, "light")

        reply = namespace.try_create(pod("lost", missing))
        assert is_refused(reply, missing), f"a pod of a missing class should be refused, but: {reply}"
        cluster.delete("RuntimeClass", heavy)
        wait_admission("a pod of the deleted class to be refused", lambda reply: is_refused(reply, heavy))
        namespace.delete("Pod", "too-heavy")
    return observed.present()
