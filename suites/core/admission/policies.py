"""What the rows on admission policies share."""

from ...samples import NO_NODE, workload
from .hooks import MARK, rules

NEW_DEPLOYMENTS = {"resourceRules": rules("apps", ["deployments"], ["CREATE"])}


def deployment(namespace, name, replicas):
    """It is paused, and so gets no pods."""
    return workload(spec={"replicas": replicas, "paused": True}, nodeSelector=NO_NODE)(namespace, name)


def within(label):
    """A binding's `matchResources`, for the namespaces whose MARK is this."""
    return {"namespaceSelector": {"matchLabels": {MARK: label}}}


def named(manifest, name):
    return manifest | {"metadata": {"name": name}}
