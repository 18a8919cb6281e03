"""When a workload counts as rolled out."""

from kubematrix.client.reply import Object, dig


def is_rolled_out(workload: Object) -> bool:
    """Every replica of a Deployment, a StatefulSet or a DaemonSet is up to date and ready, and no old one is left."""
    status = dig(workload, "status", {})
    if status.get("observedGeneration", 0) < workload["metadata"]["generation"]:
        return False
    if workload["kind"] == "DaemonSet":
        wanted, counts = status.get("desiredNumberScheduled", 0), ["updatedNumberScheduled", "numberAvailable"]
    else:
        ready = "availableReplicas" if workload["kind"] == "Deployment" else "readyReplicas"
        wanted, counts = dig(workload, "spec.replicas", 1), ["replicas", "updatedReplicas", ready]
    return all(status.get(count, 0) == wanted for count in counts)
