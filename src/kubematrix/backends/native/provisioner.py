"""Gives claims directories, and removes those of released volumes. It runs in the control plane, as a script.

data/kind-node/local-volumes does the same on kind.
"""

import http.client
import json
import shutil
import ssl
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

Object = dict[str, Any]
_VOLUMES = "/api/v1/persistentvolumes"
_OWNER = "pv.kubernetes.io/provisioned-by"
_ONE_NODE = {"ReadWriteOnce", "ReadWriteOncePod"}


class Provisioner:
    def __init__(self, name: str, server: str, cluster_folder: str) -> None:
        self._name, self._server, self._folder = name, server.removeprefix("https://"), Path(cluster_folder, "volumes")
        pki = Path(cluster_folder, "pki")
        self._tls = ssl.create_default_context(cafile=pki / "ca.crt")
        self._tls.load_cert_chain(pki / "admin.crt", pki / "admin.key")

    def run(self) -> None:
        threading.Thread(target=self._follow, args=(_VOLUMES, self._reclaim), daemon=True).start()
        self._follow("/api/v1/persistentvolumeclaims", self._provide)

    def _provide(self, claim: Object) -> None:
        metadata, spec = claim["metadata"], claim["spec"]
        notes = metadata.get("annotations", {})
        node = notes.get("volume.kubernetes.io/selected-node")
        ours = notes.get("volume.beta.kubernetes.io/storage-provisioner") == self._name
        if not (ours and node) or spec.get("volumeName") or metadata.get("deletionTimestamp"):
            return
        is_plain = spec.get("volumeMode") != "Block" and not (spec.get("selector") or spec.get("dataSource"))
        if not (is_plain and _ONE_NODE.issuperset(spec["accessModes"])):
            print(f"{metadata['namespace']}/{metadata['name']} is not for an empty directory on one node", flush=True)
            return
        class_name = notes.get("volume.beta.kubernetes.io/storage-class") or spec["storageClassName"]
        storage_class = self._request("GET", f"/apis/storage.k8s.io/v1/storageclasses/{class_name}")
        directory = self._folder / f"pvc-{metadata['uid']}"
        directory.mkdir(parents=True, exist_ok=True)
        directory.chmod(0o777)  # a pod may run as anyone
        on_node = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]}
        volume = {
            "capacity": {"storage": spec["resources"]["requests"]["storage"]},
            "accessModes": spec["accessModes"],
            "storageClassName": class_name,
            "persistentVolumeReclaimPolicy": storage_class.get("reclaimPolicy", "Delete"),
            "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
            "hostPath": {"path": str(directory), "type": "Directory"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}},
        }
        named = {"name": directory.name, "annotations": {_OWNER: self._name}}
        self._request("POST", _VOLUMES, {"metadata": named, "spec": volume})

    def _reclaim(self, volume: Object) -> None:
        name, policy = volume["metadata"]["name"], volume["spec"]["persistentVolumeReclaimPolicy"]
        ours = volume["metadata"].get("annotations", {}).get(_OWNER) == self._name
        if ours and volume["status"].get("phase") == "Released" and policy == "Delete":
            shutil.rmtree(self._folder / name, ignore_errors=True)
            self._request("DELETE", f"{_VOLUMES}/{name}")

    def _follow(self, path: str, handle: Callable[[Object], None]) -> None:
        """Each watch begins with all that exists, so what has failed is tried again by the next."""
        while True:
            try:
                with closing(self._connect()) as connection:
                    connection.request("GET", f"{path}?watch=true&timeoutSeconds=30")
                    for event in map(json.loads, connection.getresponse()):
                        if event.get("type") in ("ADDED", "MODIFIED"):
                            handle(event["object"])
            except (OSError, ValueError, http.client.HTTPException) as error:
                print(f"{path}: {error!r}", flush=True)
            time.sleep(1)

    def _request(self, method: str, path: str, body: Object | None = None) -> Object:
        with closing(self._connect()) as connection:
            connection.request(method, path, json.dumps(body) if body else None, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer: Object = json.load(response)
        if response.status >= 400 and response.status not in (404, 409):
            print(f"{method} {path}: {answer.get('message')}", flush=True)
        return answer

    def _connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection(self._server, timeout=60, context=self._tls)


if __name__ == "__main__":
    Provisioner(*sys.argv[1:]).run()
