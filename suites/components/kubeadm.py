"""Runs the release's kubeadm in ways that need no host of its own."""

import json
import os
import re

import pytest
import yaml
from cryptography import x509

# So that kubeadm asks neither a container engine nor systemd about this machine.
NO_TOOLS = {"PATH": ""}
# kubeadm refuses a loopback address. It runs in a network from which this one can't be reached.
NOWHERE = {"advertiseAddress": "192.0.2.1"}
DOCS = "https://kubernetes.io/docs/reference/setup-tools/kubeadm/"
DETAILS = f"{DOCS}implementation-details/"
FORMAT_DOCS = "https://kubernetes.io/docs/reference/config-api/kubeadm-config.v1beta4/"
PROGRAMS_ONLY = {"needs": "binaries", "apart": True}
"""For the marker of a row that only runs programs."""


def init_defaults(cluster):
    """The documents that kubeadm prints as its defaults, by kind."""
    printed = cluster.run("kubeadm", "config", "print", "init-defaults", env=NO_TOOLS)
    assert printed.ok, printed
    return {document["kind"]: document for document in yaml.safe_load_all(printed.stdout)}


def own_format(cluster):
    return init_defaults(cluster)["ClusterConfiguration"]["apiVersion"]


def takes_argument_lists(cluster):
    return not re.search("v1beta[123]$", own_format(cluster))


def extra_arguments(cluster, *pairs):
    """`extraArgs` in this kubeadm's format."""
    return [{"name": name, "value": value} for name, value in pairs] if takes_argument_lists(cluster) else dict(pairs)


def write_configuration(cluster, path, node="none", endpoint=NOWHERE, others=(), init=None, **cluster_configuration):
    """A file in this kubeadm's format. It names all that kubeadm would otherwise detect, or look up online.

    `others` are further documents, and `init` fields of the InitConfiguration. Returns the ClusterConfiguration.
    """
    header = {"apiVersion": cluster_configuration.get("apiVersion") or own_format(cluster)}
    first = header | {
        "kind": "InitConfiguration",
        "localAPIEndpoint": endpoint,
        "nodeRegistration": {"name": node, "criSocket": socket_beside(path)},
        **(init or {}),
    }
    settings = header | {"kind": "ClusterConfiguration", "kubernetesVersion": f"v{cluster.version}"}
    settings |= cluster_configuration
    path.write_text("\n---\n".join(map(json.dumps, (first, settings, *others))))
    return settings


def socket_beside(path):
    return f"unix://{path.parent}/none.sock"


def try_listing(cluster, folder, *arguments, **cluster_configuration):
    """Asks for the images, which has kubeadm read a whole file. Returns the ClusterConfiguration and the output."""
    settings = write_configuration(cluster, folder / "kubeadm.yaml", **cluster_configuration)
    command = ["config", "images", "list", "--config", folder / "kubeadm.yaml", *arguments]
    return settings, cluster.run("kubeadm", *command, env=NO_TOOLS)


def images_in(listed):
    assert listed.ok, listed
    return {image.rpartition("/")[2].partition(":")[0]: image for image in listed.stdout.split()}


def listed_images(cluster, folder, **cluster_configuration):
    """The images that kubeadm would pull, by their short names."""
    return images_in(try_listing(cluster, folder, **cluster_configuration)[1])


def require_root():
    if os.geteuid():
        pytest.skip("needs root, for kubeadm --rootfs. Run as root.")


def run_in(cluster, root, *arguments, on=None):
    """Runs kubeadm, which takes the folder `root` for its whole file system."""
    require_root()
    return cluster.run("kubeadm", *arguments, "--rootfs", root, env=NO_TOOLS, seconds=180, on=on)


def run_phases(cluster, root, *phases, on=None, **configuration):
    """Runs phases of `kubeadm init` in `root`, such as "certs ca". Returns the ClusterConfiguration."""
    settings = write_configuration(cluster, root / "kubeadm.yaml", **configuration)
    for phase in phases:
        done = run_in(cluster, root, "init", "phase", *phase.split(), "--config", "/kubeadm.yaml", on=on)
        assert done.ok, done
    return settings


def read(root, path):
    return yaml.safe_load((root / path).read_text())


def static_pod(root, name):
    return read(root, f"etc/kubernetes/manifests/{name}.yaml")


def container_of(root, name):
    (container,) = static_pod(root, name)["spec"]["containers"]
    return container


def probes_of(container):
    """Each probe's `httpGet`, by "liveness", "readiness" or "startup"."""
    return {key.removesuffix("Probe"): probe["httpGet"] for key, probe in container.items() if key.endswith("Probe")}


def host_mounts(root, name):
    """The folders of the host that a static pod's container sees."""
    mounted = {mount["name"] for mount in container_of(root, name)["volumeMounts"]}
    volumes = static_pod(root, name)["spec"]["volumes"]
    return {volume["hostPath"]["path"] for volume in volumes if volume["name"] in mounted}


def groups_of(certificate):
    subject = x509.load_pem_x509_certificate(certificate).subject
    return [one.value for one in subject.get_attributes_for_oid(x509.NameOID.ORGANIZATION_NAME)]


def findings_in(preflight):
    """What preflight found, as (level, check, text)."""
    assert "Some fatal errors occurred" in preflight.stdout + preflight.stderr, preflight
    return re.findall(r"\[(ERROR|WARNING) ([^\]]+)\]: (.*)", preflight.stdout + preflight.stderr)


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
        run_phases(cluster, root, "mark-control-plane", node=node, endpoint=endpoint, on=cluster.machine())
    finally:
        kubeconfig.unlink()
    return cluster.get("Node", node)
