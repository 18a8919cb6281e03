import re

import pytest

from ..pods.checks import script, verify
from ..pods.containers import container
from .files import TEXTS, create_source, field, plain, projected

POD = "one-file"
USERS = "shopkeeper:x:1234:2345::/:/bin/sh"
# By volume: its source, which has a file `text` and another, and what `text` holds.
VOLUMES = {
    "configmap": (plain("configMap"), TEXTS["configMap"]),
    "downward": (plain("downwardAPI", items=[field("text"), field("other", "metadata.uid")]), POD),
    "projected": (projected("configMap", "users"), USERS),
    "secret": (plain("secret"), TEXTS["secret"]),
}
CHECKS = {
    "main": {
        "echo $(find /files ! -type d | sort)": " ".join(f"/files/{name}" for name in VOLUMES),
        **{f"cat /files/{name}": text for name, (_, text) in VOLUMES.items()},
        "cat /etc/passwd": USERS,
    },
    "unmounted": {"head -n 1 /etc/passwd": re.compile("root:.*"), "grep -c shopkeeper /etc/passwd": "0"},
}


@pytest.mark.behaviour(
    "core/sub-path",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/storage/volumes/#using-subpath",
    seconds=4,
)
def test_sub_path(namespace, observed):
    """A subPath of a ConfigMap, Secret, downwardAPI or projected volume MUST show that one file and no other.

    It can cover a file of the image, which another container of the pod still sees.
    """
    for kind in TEXTS:
        create_source(namespace, kind)
    create_source(namespace, "configMap", "users", USERS)
    volumes = [{"name": name, **source} for name, (source, _) in VOLUMES.items()]
    volumes.append({"name": "users", **plain("configMap", "users")})
    paths = {name: f"/files/{name}" for name in VOLUMES} | {"users": "/etc/passwd"}
    mounts = [{"name": name, "mountPath": path, "subPath": "text"} for name, path in paths.items()]
    containers = [
        container(namespace, "main", script(CHECKS["main"]), volumeMounts=mounts),
        container(namespace, "unmounted", script(CHECKS["unmounted"])),
    ]
    namespace.create(namespace.pod(POD, containers=containers, volumes=volumes))
    namespace.wait_ended(POD)
    for name, checks in CHECKS.items():
        verify(namespace, POD, checks, name)
    return observed.present()
