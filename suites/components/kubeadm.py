"""Runs the release's kubeadm in ways that need no host of its own."""

import json
import os
import re

import pytest

# So that kubeadm asks neither a container engine nor systemd about this machine.
NO_TOOLS = {"PATH": ""}
# kubeadm refuses a loopback address. It runs in a network from which this one can't be reached.
NOWHERE = {"advertiseAddress": "192.0.2.1"}


def write_configuration(cluster, path, node="none", endpoint=NOWHERE, **cluster_configuration):
    """A file in this kubeadm's format. It names all that kubeadm would otherwise detect, or look up online."""
    defaults = cluster.run("kubeadm", "config", "print", "init-defaults", env=NO_TOOLS)
    assert defaults.ok, defaults
    header = {"apiVersion": re.search(r"kubeadm\.k8s\.io/\w+", defaults.stdout)[0]}
    init = {
        "kind": "InitConfiguration",
        "localAPIEndpoint": endpoint,
        "nodeRegistration": {"name": node, "criSocket": f"unix://{path.parent}/none.sock"},
    }
    settings = {"kind": "ClusterConfiguration", "kubernetesVersion": f"v{cluster.version}", **cluster_configuration}
    path.write_text("\n---\n".join(json.dumps(header | document) for document in (init, settings)))


def listed_images(cluster, folder, **cluster_configuration):
    """The images that kubeadm would pull, by their short names."""
    write_configuration(cluster, folder / "kubeadm.yaml", **cluster_configuration)
    listed = cluster.run("kubeadm", "config", "images", "list", "--config", folder / "kubeadm.yaml", env=NO_TOOLS)
    assert listed.ok, listed
    return {image.rpartition("/")[2].partition(":")[0]: image for image in listed.stdout.split()}


def run_phase(cluster, root, *phase, node="none", endpoint=NOWHERE, on=None, **cluster_configuration):
    """Runs one phase of `kubeadm init`, which takes the folder `root` for its whole file system."""
    if os.geteuid():
        pytest.skip("needs root, for kubeadm --rootfs. Run as root.")
    write_configuration(cluster, root / "kubeadm.yaml", node, endpoint, **cluster_configuration)
    arguments = ["init", "phase", *phase, "--rootfs", root, "--config", "/kubeadm.yaml"]
    done = cluster.run("kubeadm", *arguments, env=NO_TOOLS, seconds=180, on=on)
    assert done.ok, done


def has_servers(endpoints):
    return endpoints.get("subsets")


def mark_control_plane(cluster, root, node):
    """Lets kubeadm label and taint a Node as it does in `kubeadm init`, and returns the Node."""
    cluster.require("machines")  # only on a cluster of our own: from 1.29 the phase also binds a ClusterRole
    kubeconfig = root / "etc/kubernetes/admin.conf"
    kubeconfig.parent.mkdir(parents=True)
    # Newer kubeadm ignores the server in admin.conf, and dials the address that it advertises.
    (servers,) = cluster.in_namespace("default").wait("Endpoints", "kubernetes", has_servers, judged=False)["subsets"]
    address, port = servers["addresses"][0]["ip"], servers["ports"][0]["port"]
    kubeconfig.write_text(
        re.sub(r"https://127\.0\.0\.1:\d+", f"https://{address}:{port}", cluster.kubeconfig.read_text())
    )
    endpoint = {"advertiseAddress": address, "bindPort": port}
    try:
        run_phase(cluster, root, "mark-control-plane", node=node, endpoint=endpoint, on=cluster.machine())
    finally:
        kubeconfig.unlink()
    return cluster.get("Node", node)
