"""Fits manifests to nodes that can pull nothing: an image is loaded from an archive, or ours stands in for it."""

import json
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kubematrix.binaries.images import WORKLOAD_IMAGE
from kubematrix.client.reply import Object, dig
from kubematrix.model.errors import InputError

_TEMPLATED = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job")
_POD_SPECS = {"Pod": "spec", "CronJob": "spec.jobTemplate.spec.template.spec"} | dict.fromkeys(
    _TEMPLATED, "spec.template.spec"
)
_BUILT_IN_GROUPS = ("", "apps", "batch", "extensions")
_FOR_THE_REAL_IMAGE = ("args", "livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "workingDir")
_NOBODY = 65534


def images_in(archive: Path) -> set[str]:
    try:
        with tarfile.open(archive) as tar:
            index = tar.extractfile("manifest.json")
            return {_in_full(tag) for image in json.load(index) for tag in image["RepoTags"] or []} if index else set()
    except OSError as error:
        raise InputError(f"can't read {archive}: {error.strerror or error}. Check the path.") from None
    except (tarfile.TarError, EOFError, AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{archive} is not an image archive. Write one with docker save.") from None


def fit(thing: Object, loaded: set[str]) -> set[str]:
    """Changes the object so that its pods run here. Returns the images that ours now stands in for."""
    built_in = thing["apiVersion"].rpartition("/")[0] in _BUILT_IN_GROUPS and thing["kind"] in _POD_SPECS
    pod = dig(thing, _POD_SPECS[thing["kind"]]) if built_in else None
    replaced = set()
    for section in ("initContainers", "containers"):
        for container in _mappings(dig(pod, section)):
            if not (isinstance(image := container.get("image"), str) and image):
                continue  # the API server says what is wrong with it
            if container.get("imagePullPolicy") == "Always" or _in_full(image).endswith(":latest"):
                container["imagePullPolicy"] = "IfNotPresent"
            if _in_full(image) not in {*loaded, WORKLOAD_IMAGE}:
                replaced.add(image)
                is_task = section == "initContainers" or thing["kind"] in ("Job", "CronJob")
                _stand_in(container, pod, ends=is_task and container.get("restartPolicy") != "Always")
    return replaced


def _stand_in(container: Object, pod: Any, ends: bool) -> None:
    ports = [port.get("containerPort") for port in _mappings(container.get("ports"))]
    servers = "".join(f"httpd -p {port} -h /bin; " for port in ports if isinstance(port, int))
    for field in _FOR_THE_REAL_IMAGE:
        container.pop(field, None)
    script = "true" if ends else f"{servers}trap exit TERM; while :; do sleep 86400 & wait; done"
    container |= {"image": WORKLOAD_IMAGE, "command": ["/bin/sh", "-c", f"PATH=/bin; {script}"]}

    def setting(name: str) -> Any:
        return dig(container, f"securityContext.{name}", dig(pod, f"securityContext.{name}"))

    own = container.get("securityContext") or {}
    if setting("runAsNonRoot") and setting("runAsUser") is None and isinstance(own, dict):  # the image named its user
        container["securityContext"] = own | {"runAsUser": _NOBODY}


def _mappings(value: Any) -> Iterator[Object]:
    return (entry for entry in (value if isinstance(value, list) else []) if isinstance(entry, dict))


def _in_full(image: str) -> str:
    host, slash, _ = image.partition("/")
    if not (slash and ("." in host or ":" in host or host == "localhost")):
        image = f"docker.io/{image}"
    if image.startswith("docker.io/") and image.count("/") == 1:
        image = image.replace("/", "/library/")
    return image if ":" in image.rpartition("/")[2] else f"{image}:latest"
