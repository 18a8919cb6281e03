"""Admission, conversion and authorization webhooks whose decisions are the test's own functions."""

import base64
import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from kubematrix.parts.https import https_server
from kubematrix.testing import Cluster, Machine, Namespace, Object, dig

__all__ = ["AdmissionWebhook", "Refusal", "admission_webhook", "authorization_webhook", "conversion_webhook"]

_SCOPE = "kubematrix/webhooks"
_PROBE = "kubematrix/webhook-probe"


class Refusal(Exception):
    """Raised by a webhook's function: the request is denied, or the conversion fails, with this message."""


@dataclass(frozen=True)
class AdmissionWebhook:
    name: str
    """As the API server's messages give it."""
    requests: list[Object]
    """The `request` of each AdmissionReview that reached it."""
    configuration: Object = field(default_factory=dict)
    """Its configuration as the server stored it, without the harness's own webhook."""


@contextmanager
def admission_webhook(
    cluster: Cluster,
    namespace: Namespace,
    review: Callable[[Object], list[Object] | bytes | None],
    *,
    resources: Sequence[str] = ("pods",),
    operations: Sequence[str] = ("CREATE",),
    mutating: bool = False,
    san: bool = True,
    fields: Object | None = None,
) -> Iterator[AdmissionWebhook]:
    """A webhook for this namespace alone, in force from the start of the `with`.

    `review` gets an AdmissionReview's `request`. It returns None to allow it, or a JSON patch if `mutating`, or
    raises Refusal. A patch in bytes is sent as it is. `fields` are further ones of the webhook, as `failurePolicy`.
    """
    cluster.require("cluster-changes", "machines")
    key = secrets.token_hex(4)
    webhook = AdmissionWebhook(f"{key}.webhook.kubematrix.test", [])

    def answer(path: str, sent: Object) -> Object:
        response: Object = {"uid": sent["request"]["uid"], "allowed": path != "/probe"}
        if response["allowed"] and _PROBE not in dig(sent, "request.object.metadata.labels", {}):
            webhook.requests.append(sent["request"])
            try:
                if patch := review(sent["request"]):
                    content = patch if isinstance(patch, bytes) else json.dumps(patch).encode()
                    response |= {"patchType": "JSONPatch", "patch": base64.b64encode(content).decode()}
            except Refusal as refusal:
                response |= {"allowed": False, "status": {"message": str(refusal)}}
        return _reply_to(sent, response=response)

    with https_server(cluster.machine(), answer, san=san) as server:

        def entry(name: str, path: str, resources: Sequence[str], operations: Sequence[str]) -> Object:
            return {
                "name": name,
                "clientConfig": server.client_config(path),
                "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": resources, "operations": operations}],
                "namespaceSelector": {"matchLabels": {_SCOPE: namespace.name}},
                "admissionReviewVersions": ["v1"],
                "sideEffects": "None",
                "timeoutSeconds": 30,
            }

        # A second webhook of the same configuration refuses one marked object, and so shows that both are in force.
        probe = entry(f"probe.{webhook.name}", "/probe", ["configmaps"], ["CREATE"])
        probe["objectSelector"] = {"matchLabels": {_PROBE: key}}
        marked = {"kind": "ConfigMap", "metadata": {"name": f"probe-{key}", "labels": {_PROBE: key}}}
        kind = f"{'Mutating' if mutating else 'Validating'}WebhookConfiguration"
        name = f"{namespace.name}-{key}"

        def probe_refused() -> bool:
            reply = namespace.try_create(marked, dry_run=True)
            assert reply.ok or probe["name"] in reply.message, reply
            return not reply.ok

        cluster.stand_in("an admission webhook")
        cluster.api.note("note", f"ours: the webhook {webhook.name}, whose certificate has {'a' if san else 'no'} SAN")
        with cluster.api.unrecorded():
            cluster.patch("Namespace", namespace.name, {"metadata": {"labels": {_SCOPE: namespace.name}}})
        webhooks = [probe, entry(webhook.name, "/", resources, operations) | (fields or {})]
        stored = cluster.create({"kind": kind, "metadata": {"name": name}, "webhooks": webhooks})
        webhook.configuration.update(stored, webhooks=stored["webhooks"][1:])
        try:
            cluster.until("the webhook to be in force", probe_refused)
            yield webhook
        finally:
            with cluster.api.unrecorded():
                cluster.try_delete(kind, name)
        cluster.until("the webhook to be out of force", probe_refused, lambda refused: not refused)


@contextmanager
def conversion_webhook(cluster: Cluster, convert: Callable[[Object, str], Object]) -> Iterator[Object]:
    """Yields the `spec.conversion` of a CustomResourceDefinition.

    `convert` gets an object and the wanted apiVersion. It returns the object's new content, or raises Refusal.
    """

    def answer(path: str, sent: Object) -> Object:
        request, wanted = sent["request"], sent["request"]["desiredAPIVersion"]
        try:
            converted = [convert(thing, wanted) | {"apiVersion": wanted} for thing in request["objects"]]
            response: Object = {"result": {"status": "Success"}, "convertedObjects": converted}
        except Refusal as refusal:
            response = {"result": {"status": "Failure", "message": str(refusal)}}
        return _reply_to(sent, response=response | {"uid": request["uid"]})

    with https_server(cluster.machine(), answer) as server:
        cluster.stand_in("a conversion webhook")
        cluster.api.note("note", "ours: the conversion webhook")
        webhook = {"clientConfig": server.client_config(), "conversionReviewVersions": ["v1"]}
        yield {"strategy": "Webhook", "webhook": webhook}


@contextmanager
def authorization_webhook(machine: Machine, allows: Callable[[Object], bool]) -> Iterator[str]:
    """Yields the text of an --authorization-webhook-config-file, for an API server on that machine.

    `allows` gets a SubjectAccessReview's `spec`. False leaves the decision to the next authorizer.
    """

    def answer(path: str, sent: Object) -> Object:
        return _reply_to(sent, status={"allowed": allows(sent["spec"])})

    with https_server(machine, answer) as server:
        yield server.kubeconfig()


def _reply_to(review: Object, **fields: Object) -> Object:
    return {"apiVersion": review["apiVersion"], "kind": review["kind"], **fields}
