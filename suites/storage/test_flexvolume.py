import shutil

import pytest

from kubematrix.testing import dig

from .processes import find_process
from .volumes import mounting, wait_event

DRIVER = """#!/bin/sh
set -e
case $1 in
init) echo '{"status": "Success", "capabilities": {"attach": false}}'; exit ;;
mount) mount -t tmpfs flexvolume "$2"; printf %s "$3" > "$2/options"; chmod 644 "$2/options" ;;
unmount) umount "$2"; touch "${0%/*}/.unmounted" ;;
*) echo '{"status": "Not supported"}'; exit ;;
esac
echo '{"status": "Success"}'
"""


def plugin_folder(cluster, machine):
    _, arguments = find_process(machine, "kubelet")
    flags = dict(argument.split("=", 1) for argument in arguments if "=" in argument)
    config = cluster.api.quiet.get(cluster.path("Node", machine.name, "proxy/configz")).require()
    default = "/usr/libexec/kubernetes/kubelet-plugins/volume/exec"
    return machine.path(flags.get("--volume-plugin-dir") or dig(config, "kubeletconfig.volumePluginDir", default))


@pytest.mark.behaviour(
    "storage/flexvolume",
    needs=["node", "machines", "cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/storage/volumes/#flexvolume"],
    seconds=10,
)
def test_flexvolume(cluster, namespace, observed):
    """The kubelet MUST find a FlexVolume driver in its plugin folder, and mount and unmount a pod's volume with it.

    Some vendors call FlexVolume deprecated in 1.20. Upstream deprecated it in 1.23, and has not removed it. The control
    is a pod that names a driver which isn't there.
    """
    machine = cluster.machine(cluster.nodes()[0]["metadata"]["name"])

    def create_pod(name):
        source = {"flexVolume": {"driver": f"{namespace.name}/{name}", "options": {"greeting": namespace.name}}}
        namespace.create(namespace.pod(name, "cat /data/options", **mounting(source, nodeName=machine.name)))

    create_pod("missing")
    # The kubelet ignores names with a dot in front, and so never sees half a driver.
    folder = plugin_folder(cluster, machine) / f"{namespace.name}~shell"
    staged = folder.with_name(f".{folder.name}")
    staged.mkdir(parents=True)
    (staged / "shell").write_text(DRIVER)
    (staged / "shell").chmod(0o755)
    staged.rename(folder)
    observed.note("ours: the driver, a shell script")
    try:
        create_pod("shell")
        assert f'"greeting":"{namespace.name}"' in namespace.output_of("shell")
        namespace.delete("Pod", "shell")
        namespace.wait_gone("Pod", "shell")
        namespace.until("the driver to be asked to unmount", (folder / ".unmounted").exists)
    finally:
        shutil.rmtree(folder)

    wait_event(namespace, "missing", "FailedMount")
    assert namespace.get("Pod", "missing")["status"]["phase"] == "Pending"
    return observed.present()
