"""Manifests for kubectl, which wants an apiVersion."""


def controller(namespace, kind, pod, **spec):
    """A Deployment or a ReplicationController of one such pod, by its name, which is also its label `app`."""
    name = pod["metadata"]["name"]
    labels = {"app": name}
    # Before 1.19 there is no seccompProfile: the server drops it, but kubectl refuses it.
    security = namespace.try_create(pod, dry_run=True).require()["spec"]["securityContext"]
    changes = {"restartPolicy": "Always", "securityContext": security}
    template = {"metadata": {"labels": labels}, "spec": pod["spec"] | changes}
    version, selector = ("apps/v1", {"matchLabels": labels}) if kind == "Deployment" else ("v1", labels)
    own = {"replicas": 1, "selector": selector, "template": template}
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": own | spec}
