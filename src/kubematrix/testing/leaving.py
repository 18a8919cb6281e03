"""Whether a finished test's namespace can stay until its cluster ends, which saves the work of deleting it."""

from kubematrix.client.api import Api
from kubematrix.client.reply import Object, dig

MOST_PODS = 70
"""A node takes 110, and the running tests need the rest."""
_COSTS = ("resources", "readinessProbe", "livenessProbe", "startupProbe")
_PLAIN_VOLUMES = {"configMap", "secret", "projected", "downwardAPI", "emptyDir"}


def can_stay(api: Api, namespace: str) -> bool:
    """Its other objects are in nobody's way: tests that run at once live with them anyway."""
    reply = api.get(f"/api/v1/namespaces/{namespace}/pods")
    pods = reply.body.get("items") or []
    return reply.ok and all(map(is_idle, pods)) and (not pods or _has_room(api))


def is_idle(pod: Object) -> bool:
    """It holds nothing that another test could want, and gives no component lasting work."""
    spec = pod["spec"]
    if spec.get("resourceClaims") or not all(volume.keys() & _PLAIN_VOLUMES for volume in spec.get("volumes", [])):
        return False
    if dig(pod, "status.phase") in ("Succeeded", "Failed"):
        return True
    containers = [*spec.get("initContainers", []), *spec["containers"]]
    return not (
        spec.get("hostNetwork")
        or any(part.get(key) for part in (spec, *containers) for key in _COSTS)
        or any(port.get("hostPort") for container in containers for port in container.get("ports", []))
        or any(status["restartCount"] for status in dig(pod, "status.containerStatuses", []))
    )


def _has_room(api: Api) -> bool:
    reply = api.get("/api/v1/pods", params={"limit": 1})
    return reply.ok and dig(reply.body, "metadata.remainingItemCount", 0) < MOST_PODS
