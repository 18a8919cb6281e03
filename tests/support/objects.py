"""Small manifests for tests."""

import json

from tests.support.product import ROOT

INPUTS = ROOT / "tests/inputs"
IMAGE = "localhost/kubematrix/busybox:1"


def thing(api_version, kind, name, namespace=None, **content):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata} | content


def workload(name, namespace=None, *, kind="Deployment", app=None, pod=None, container=None, **spec):
    labels = {"app": app or name[:20]}
    containers = [{"name": "main", "image": IMAGE} | (container or {})]
    template = {"metadata": {"labels": labels}, "spec": {"containers": containers} | (pod or {})}
    return thing(
        "apps/v1", kind, name, namespace, spec={"selector": {"matchLabels": labels}, "template": template} | spec
    )


def budget(name, namespace=None, *, api_version="policy/v1", app=None, **spec):
    selector = {"matchLabels": {"app": app or name}}
    return thing(api_version, "PodDisruptionBudget", name, namespace, spec={"selector": selector} | spec)


def service(name, namespace=None):
    return thing("v1", "Service", name, namespace, spec={"selector": {"app": name}, "ports": [{"port": 443}]})


def webhook(name, namespace, resource="pods", **settings):
    hook = {
        "name": f"{name}.example.com",
        "clientConfig": {"service": {"namespace": namespace, "name": name}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [resource]}],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    return thing("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, webhooks=[hook | settings])


def as_stream(*objects):
    return "\n".join(json.dumps(one, indent=1) for one in objects)
