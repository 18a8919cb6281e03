import pytest

from kubematrix.parts.webhooks import Refusal, admission_webhook
from kubematrix.testing import dig

from ...api.websockets import offering
from ...samples import NO_NODE
from .hooks import DOCS, NEEDS, Gadgets, assert_denied, config_map, only_marked, rules

CHANNELS = "v4.channel.k8s.io"


class Gatekeeper:
    """Refuses everything while it is shut, in words that name the request."""

    shut = True

    def review(self, request):
        if self.shut:
            resource = "/".join(filter(None, [request["resource"]["resource"], request.get("subResource")]))
            raise Refusal(f"no {request['operation']} of {resource} today")


def check_attach(namespace, keeper):
    path = namespace.path("Pod", "talker", "attach") + "?stdout=true"
    keeper.shut = True
    assert_denied(namespace.api.request("POST", path), "attaching to a pod", "no CONNECT of pods/attach today")
    with offering(namespace.api, path, CHANNELS) as connection:
        assert not connection, "a WebSocket was attached to the pod, though the webhook refuses that"
    keeper.shut = False
    with offering(namespace.api, path, CHANNELS) as connection:
        assert connection, "attaching should be accepted once the webhook approves, but was refused"
        heard = b"".join(connection.recv_data()[1] for _ in range(2))  # the first frame may be empty
    assert b"tick" in heard, f"the attached pod should be heard to say 'tick', but said {heard!r}"


@pytest.mark.behaviour(
    "core/webhook-denies",
    needs=[*NEEDS, "controllers", "node"],
    uses=("webhooks", "custom-resources", "kubelet-api", "scheduler"),
    follows="control-plane",
    docs=DOCS,
    seconds=7,
)
def test_webhook_denies(cluster, namespace, observed):
    """A validating webhook's refusal MUST stop the request, and reach the caller in the webhook's own words.

    That holds for creating a pod or a CRD, changing a ConfigMap, attaching to a pod, and creating, changing or deleting
    a custom object. Each is accepted once the webhook approves. A namespace outside its selector never reaches it.
    """
    keeper, gadgets = Gatekeeper(), Gadgets(cluster, namespace, "colour")
    namespace.create(namespace.pod("talker", "trap exit TERM; while echo tick; do sleep 0.5; done"))
    namespace.create(config_map("settings", colour="red"))
    outside = cluster.new_namespace()

    def refused_and_approved(words, attempt, state):
        keeper.shut, before = True, state()
        assert_denied(attempt(), f"the {words}", f"no {words} today")
        assert state() == before, f"the refused {words} should leave {before}, but left {state()}"
        keeper.shut = False
        approved = attempt()
        assert approved.ok, f"the {words} should pass once the webhook approves, but: {approved}"
        assert state() != before, f"the approved {words} should take effect, but left {before}"

    definitions = {"rules": rules("apiextensions.k8s.io", ["customresourcedefinitions"], ["CREATE"])}
    with admission_webhook(cluster, namespace, keeper.review, fields=definitions | only_marked(namespace)):
        refused_and_approved(
            "CREATE of customresourcedefinitions",
            lambda: cluster.try_create(gadgets.definition),
            lambda: bool(cluster.find("CustomResourceDefinition", gadgets.name)),
        )
    gadgets.wait_served()

    watched = [
        *rules("", ["pods"], ["CREATE"]),
        *rules("", ["pods/attach"], ["CONNECT"]),
        *rules("", ["configmaps"], ["UPDATE"]),
        *rules(gadgets.group, ["gadgets"], ["*"]),
    ]
    gadget, blue = gadgets.kind(), {"data": {"colour": "blue"}}

    def data_of(kind, name):
        return lambda: dig(namespace.find(kind, name), "data")

    with admission_webhook(cluster, namespace, keeper.review, fields={"rules": watched}) as webhook:
        keeper.shut = True
        elsewhere = outside.try_create(outside.pod("a", nodeSelector=NO_NODE))
        assert elsewhere.ok, f"a pod outside the webhook's selector should be accepted, but: {elsewhere}"
        refused_and_approved(
            "CREATE of pods",
            lambda: namespace.try_create(namespace.pod("a", nodeSelector=NO_NODE)),
            lambda: bool(namespace.find("Pod", "a")),
        )
        refused_and_approved(
            "UPDATE of configmaps",
            lambda: namespace.try_patch("ConfigMap", "settings", blue),
            data_of("ConfigMap", "settings"),
        )
        for operation, attempt in {
            "CREATE": lambda: namespace.try_create(gadgets.manifest("a", colour="red")),
            "UPDATE": lambda: namespace.try_patch(gadget, "a", blue),
            "DELETE": lambda: namespace.try_delete(gadget, "a"),
        }.items():
            refused_and_approved(f"{operation} of gadgets", attempt, data_of(gadget, "a"))
        namespace.wait_ready("talker")
        check_attach(namespace, keeper)
    namespace.delete("Pod", "talker")
    reached = {request.get("namespace") for request in webhook.requests}
    assert reached == {namespace.name}, f"only {namespace.name} should reach the webhook, but {reached} did"
    return observed.present()
