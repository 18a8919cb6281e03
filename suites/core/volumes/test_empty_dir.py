import re

import pytest

from ..pods.checks import DENIED, script, verify
from ..pods.containers import LEVEL, container
from .files import mounting

SOURCES = {"disk": {"emptyDir": {}}, "memory": {"emptyDir": {"medium": "Memory"}}}
MODES = ("644", "666", "777")
WRITERS = {"root": 0, "user": 1234}
FRESH = {
    **{f"ls -A /{volume}": "" for volume in SOURCES},
    "stat -c %a /disk": "777",
    "stat -c %a /memory": re.compile("1?777"),  # a tmpfs is sticky
    "stat -fc %T /memory": "tmpfs",
    # A node may keep all its volumes on one tmpfs.
    "echo $(stat -c %d /disk /memory | uniq | wc -l) file systems": "2 file systems",
}


def writes(writer):
    """Into a folder of its own, as a kernel may protect the files of a sticky one whatever their mode."""
    each = f"for mode in {' '.join(MODES)}; do echo {writer} $mode > $mode; chmod $mode $mode; done"
    return {f"mkdir -m 755 /{volume}/{writer} && cd /{volume}/{writer} && {each}": "" for volume in SOURCES}


def reads():
    checks = {}
    for volume in SOURCES:
        for writer, uid in WRITERS.items():
            for mode in MODES:
                path = f"/{volume}/{writer}/{mode}"
                checks[f"stat -c '%a %u' {path}; cat {path}"] = f"{mode} {uid}\n{writer} {mode}"
                checks[f"echo more >> {path} && tail -n 1 {path}"] = DENIED if mode == "644" else "more"
    return checks


@pytest.mark.behaviour(
    "core/empty-dir",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/storage/volumes/#emptydir",
    seconds=6,
)
def test_empty_dir(cluster, observed):
    """An emptyDir MUST begin empty with the mode 0777, and keep its files' modes and contents for other containers.

    One of the medium Memory is a tmpfs. Root and another user write, so the pod takes the `baseline` level. A third
    user can then change only the files whose mode allows it.
    """
    namespace = cluster.new_namespace({LEVEL: "baseline"})
    options = mounting(SOURCES)
    checks = {"root": FRESH | writes("root"), "user": writes("user"), "main": reads()}
    writers = [
        container(
            namespace,
            name,
            script(checks[name]),
            securityContext={"runAsUser": uid, "runAsNonRoot": bool(uid)},
            **options["container"],
        )
        for name, uid in WRITERS.items()
    ]
    third = {"runAsUser": 3456, "runAsGroup": 4567}
    options["container"] = options["container"] | {"securityContext": third}
    namespace.create(namespace.pod("scratch", script(checks["main"]), initContainers=writers, **options))
    namespace.wait_ended("scratch")
    for name, own in checks.items():
        verify(namespace, "scratch", own, name)
    return observed.present()
