import base64
from itertools import pairwise

import pytest

from kubematrix.parts.https import https_server
from kubematrix.testing import NotRun

from ..samples import send, thing
from ..tables import NEVER_SEEN
from .admission import NEW_CONFIGMAPS
from .routing import BY_ENDPOINTS, control_plane_address, endpoints, node_address, service

SENT = 60
"""With a fair draw each time, fewer than 10 changes of endpoint come once in 20 million runs."""


@pytest.mark.behaviour(
    "api/webhook-load-balancing",
    gate="WebhookRoundTripLoadBalancing",
    default="1.37",
    needs=["cluster-changes", "flags", "machines", "node"],
    follows="control-plane",
    setup=BY_ENDPOINTS,
    docs="https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/",
    unverified=NEVER_SEEN,
    seconds=5,
)
def test_webhook_load_balancing(cluster, namespace, observed):
    """With --enable-aggregator-routing, calls to a webhook MUST spread over its endpoints, though connections stay."""
    node, reached = cluster.nodes()[0], []
    addresses = control_plane_address(cluster), node_address(node)
    if addresses[0] == addresses[1]:
        raise NotRun("needs a node apart from the control plane, for a second endpoint. Use the native back end.")

    def serve(machine, address, port=0):
        def answer(path, sent):
            reached.append(address)
            return sent | {"request": None, "response": {"uid": sent["request"]["uid"], "allowed": True}}

        return https_server(machine, answer, name=f"hook.{namespace.name}.svc", address=address, port=port)

    def admit():
        return send(namespace, thing("ConfigMap"), "sample")[1]

    with (
        serve(cluster.machine(), addresses[0]) as first,
        serve(cluster.machine(node["metadata"]["name"]), addresses[1], first.port) as second,
    ):
        cluster.stand_in("an admission webhook")
        bundle = base64.b64encode((first.authority + second.authority).encode()).decode()
        webhook = {
            "name": "hook.kubematrix.test",
            "clientConfig": {"service": service(namespace, "hook"), "caBundle": bundle},
            "rules": [NEW_CONFIGMAPS],
            "namespaceSelector": {"matchLabels": {"kubematrix/balanced": namespace.name}},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "timeoutSeconds": 30,
        }
        namespace.create(endpoints("hook", first.port, *addresses))
        cluster.patch(
            "Namespace", namespace.name, {"metadata": {"labels": webhook["namespaceSelector"]["matchLabels"]}}
        )
        cluster.create(thing("ValidatingWebhookConfiguration", webhooks=[webhook])(namespace, namespace.name))
        # The control: while each call takes a new connection, every release reaches both.
        cluster.until("both endpoints to be called", admit, lambda _: len(set(reached)) == 2, judged=False)
        for server in (first, second):
            server.keep_alive.set()
        reached.clear()
        with cluster.api.unrecorded():
            for _ in range(SENT):
                admit().require()

    changes = sum(one != following for one, following in pairwise(reached))
    observed.note(f"in {len(reached)} calls the endpoint changed {changes} times")
    assert len(reached) == SENT
    if changes <= 2:  # a connection that is not back in the pool in time is dialled anew
        return observed.absent("the calls keep to one connection")
    assert changes >= 10
    return observed.present()
