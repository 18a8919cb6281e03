import pytest

from kubematrix.parts.webhooks import admission_webhook
from kubematrix.testing import dig

from .pod_level import DOCS, memory, pod_with

REQUEST = "spec.resources.requests.memory"


def add_sidecar(request):
    sidecar = request["object"]["spec"]["containers"][0] | {"name": "sidecar"}
    return [{"op": "add", "path": "/spec/containers/-", "value": sidecar}]


@pytest.mark.behaviour(
    "node/pod-level-defaulting-before-sidecar",
    gate="PodLevelResources",
    alpha="1.32",
    default="1.34",
    until="1.37",
    needs=["machines", "cluster-changes"],
    docs=DOCS,
    breaking=True,
    remedy="Give pods with spec.resources an explicit request that leaves room for injected sidecars.",
    seconds=3,
)
def test_pod_level_defaulting_before_sidecar(cluster, namespace, observed):
    """A pod's request MUST be defaulted before admission, so that a webhook's sidecar with a request gets it refused.

    This takes a container with a request: otherwise the pod's request is its limit, which leaves room. An explicit
    request for the pod avoids it. From 1.37 the default is worked out after admission.
    """

    def create(name, resources):
        return namespace.try_create(pod_with(namespace, name, resources, memory("requests", "64Mi")), dry_run=True)

    limit = memory("limits", "256Mi")
    with admission_webhook(cluster, namespace, add_sidecar, mutating=True) as webhook:
        defaulted = create("defaulted", limit)
        explicit = create("explicit", limit | memory("requests", "200Mi"))
    seen = dig(webhook.requests, f"[0].object.{REQUEST}")
    observed.note(f"the webhook saw a pod request of {seen}")
    assert len(explicit.require()["spec"]["containers"]) == 2

    if defaulted.dropped("spec.resources"):
        return observed.absent("the pod's resources were dropped, and the sidecar was added")
    if defaulted.ok and seen is None and dig(defaulted.body, REQUEST) == "128Mi":
        return observed.absent("the request was defaulted after the sidecar was added")
    assert seen == "64Mi"
    assert defaulted.status == 422, defaulted
    assert "must be greater than or equal to aggregate container requests of 128Mi" in defaulted.message
    return observed.present()
