"""Workloads whose pods select no node, and so cost nothing to run."""

from ...samples import NO_NODE, workload


def idle(namespace, kind, name, **spec):
    """Its pods have the label `owner`, with its name."""
    made, labels = workload(kind, spec, nodeSelector=NO_NODE)(namespace, name), {"owner": name}
    own = made["spec"]["jobTemplate"]["spec"] if kind == "CronJob" else made["spec"]
    own["template"]["metadata"] = {"labels": labels}
    if "selector" in own:
        own["selector"] = labels if kind == "ReplicationController" else {"matchLabels": labels}
    if kind == "StatefulSet":  # or each pod would wait for the one before it to be ready
        own |= {"serviceName": name, "podManagementPolicy": "Parallel"}
    return made
