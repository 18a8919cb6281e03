"""Manifests for kubectl, which wants an apiVersion."""


def controller(kind, pod, **spec):
    """A Deployment or a ReplicationController of one such pod, by its name, which is also its label `app`."""
    name = pod["metadata"]["name"]
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod["spec"] | {"restartPolicy": "Always"}}
    version, selector = ("apps/v1", {"matchLabels": labels}) if kind == "Deployment" else ("v1", labels)
    own = {"replicas": 1, "selector": selector, "template": template}
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": own | spec}
