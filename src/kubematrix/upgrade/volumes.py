"""No provisioner runs here, so a claim that none of the user's volumes fits gets a directory on its pod's node."""

from kubematrix.client.api import Api
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Object, dig
from kubematrix.model.quantities import quantity
from kubematrix.model.selectors import selects
from kubematrix.upgrade.snapshot import CLAIMS, everything

_VOLUMES = Resource("v1", "PersistentVolume", "persistentvolumes", False)


def provide(api: Api) -> None:
    unbound = [claim for claim in everything(api, CLAIMS) if not claim["spec"].get("volumeName")]
    volumes = everything(api, _VOLUMES) if unbound else []
    for claim in unbound:
        if not any(_fits(volume, claim) for volume in volumes):
            metadata, spec = claim["metadata"], claim["spec"]
            volume = {
                "capacity": {"storage": dig(spec, "resources.requests.storage")},
                "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
                "hostPath": {"path": f"/var/lib/kubelet/claims/{metadata['uid']}", "type": "DirectoryOrCreate"},
                **{key: spec.get(key) for key in ("accessModes", "storageClassName", "volumeMode")},
            }
            api.request(
                "POST", _VOLUMES.path(), {"metadata": {"name": f"kubematrix-{metadata['uid']}"}, "spec": volume}
            )


def _fits(volume: Object, claim: Object) -> bool:
    offered, wanted = volume["spec"], claim["spec"]
    if holder := offered.get("claimRef"):
        return all(holder.get(key) in (None, claim["metadata"][key]) for key in ("namespace", "name", "uid"))
    return (
        all((offered.get(key) or "") == (wanted.get(key) or "") for key in ("storageClassName", "volumeMode"))
        and set(wanted["accessModes"]) <= set(offered["accessModes"])
        and quantity(offered["capacity"]["storage"]) >= quantity(wanted["resources"]["requests"]["storage"])
        and selects(wanted.get("selector"), dig(volume, "metadata.labels", {}))
    )
