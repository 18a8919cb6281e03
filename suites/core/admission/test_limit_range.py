import pytest

from kubematrix.testing import dig

from .quotas import SECONDS, pending_pod, require_no_limit_range, wait_accepted


def amounts(cpu, memory, storage):
    return {"cpu": f"{cpu}m", "memory": f"{memory}Mi", "ephemeral-storage": f"{storage}Mi"}


RANGE = {
    "type": "Container",
    "min": amounts(110, 37, 13),
    "defaultRequest": amounts(230, 70, 30),
    "default": amounts(470, 190, 90),
    "max": amounts(730, 310, 170),
}
BEYOND = {"min": amounts(109, 36, 12), "max": amounts(731, 311, 171)}


def resources_of(pod):
    return dig(pod, "spec.containers[0].resources")


@pytest.mark.behaviour(
    "core/limit-range",
    uses=("quotas",),
    docs="https://kubernetes.io/docs/concepts/policy/limit-range/",
    seconds=2,
)
def test_limit_range(namespace, observed):
    """A LimitRange MUST fill in missing requests and limits, keep given ones, and refuse a pod outside its bounds.

    A pod at the very bounds is accepted, and so are the refused ones after the range is widened.
    """
    require_no_limit_range(namespace)
    namespace.create({"kind": "LimitRange", "metadata": {"name": "range"}, "spec": {"limits": [RANGE]}})
    namespace.until(
        "the LimitRange to give a new pod its defaults",
        lambda: resources_of(namespace.try_create(pending_pod(namespace, "dry"), dry_run=True).require()),
        seconds=SECONDS,
    )

    defaults = {"requests": RANGE["defaultRequest"], "limits": RANGE["default"]}
    bounds = {"requests": RANGE["min"], "limits": RANGE["max"]}
    partial = {"requests": {"cpu": "150m"}, "limits": {"memory": "250Mi"}}
    # A limit without a request is the request too.
    completed = {"requests": amounts(150, 250, 30), "limits": amounts(470, 250, 90)}
    for name, sent, wanted in (("bare", {}, defaults), ("partial", partial, completed), ("bounds", bounds, bounds)):
        namespace.create(pending_pod(namespace, name, sent))
        stored = resources_of(namespace.get("Pod", name))
        assert stored == wanted, f"a pod with the resources {sent} should get {wanted}, but got {stored}"
        namespace.delete("Pod", name)

    refused = []
    for bound, field in (("min", "requests"), ("max", "limits")):
        for resource, amount in BEYOND[bound].items():
            pod = pending_pod(namespace, f"{bound}-{resource}", bounds | {field: bounds[field] | {resource: amount}})
            reply, words = namespace.try_create(pod), f"{bound}imum {resource} usage per Container"
            assert reply.status == 403 and words in reply.message, (
                f"a pod with {amount} should be refused for the {words}, but: {reply}"
            )
            refused.append(pod)

    namespace.patch("LimitRange", "range", {"spec": {"limits": [RANGE | BEYOND]}})
    for pod in refused:
        wait_accepted(namespace, pod)
        namespace.delete("Pod", pod["metadata"]["name"])
    return observed.present()
