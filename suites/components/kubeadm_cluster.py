"""A control plane that the release's kubeadm builds for one test, beside the cluster and unknown to it."""

import re
from contextlib import contextmanager

from kubematrix.parts.static_pods import StaticPods

from .kubeadm import NO_TOOLS, NOWHERE, require_root, run_phases

NODE = "first"
SYSTEM = "/api/v1/namespaces/kube-system"
OWN_CONTROL_PLANE = {"needs": "binaries", "apart": True, "seconds": 15}


@contextmanager
def control_plane(cluster, root):
    """The host and a super user's client, once the phases that write files have run and the API server is ready."""
    require_root()

    def write(cluster):
        run_phases(cluster, root, "certs all", "kubeconfig all", "control-plane all", "etcd local", node=NODE)
        return {str(file.relative_to(root)): file.read_text() for file in root.glob("etc/**/*") if file.is_file()}

    with StaticPods(cluster, root, NODE, NOWHERE["advertiseAddress"]) as host:
        # Its keys take seconds to make, and are good only in a test's own network.
        for name, content in cluster.once("kubeadm's files", write).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        yield host, host.serve_api()


@contextmanager
def initialised(cluster, root):
    """As `control_plane`, with all that `kubeadm init` stores in the cluster."""
    with control_plane(cluster, root) as (host, api):
        host.register(api)
        phases = ["kubelet-start", "upload-config all", "mark-control-plane", "bootstrap-token", "addon all"]
        run_phases(cluster, root, *phases, node=NODE)
        yield host, api


def after_init(cluster, root):
    """What `kubeadm init` leaves behind. The tests that only read it share one run."""
    require_root()

    def look(cluster):
        with initialised(cluster, root) as (_, api):
            stored = api.get(f"{SYSTEM}/configmaps").require()["items"]
            return {
                "config_maps": {one["metadata"]["name"]: one.get("data", {}) for one in stored},
                "node": api.get(f"/api/v1/nodes/{NODE}").require(),
                "kubelet_files": {file.name: file.read_text() for file in (root / "var/lib/kubelet").glob("*.*")},
                "socket": f"unix://{root}/none.sock",
            }

    cluster.stand_in("the kubelet of kubeadm's host")
    cluster.program("kubeadm")
    return cluster.once("kubeadm init", look)


def phases_of(cluster, *command):
    """The top-level phases that a command's help lists."""
    described = cluster.run("kubeadm", *command, "--help", env=NO_TOOLS)
    assert described.ok, described
    return re.findall(r"^([a-z-]+)  ", described.stdout.partition("```")[2].partition("```")[0], re.MULTILINE)
