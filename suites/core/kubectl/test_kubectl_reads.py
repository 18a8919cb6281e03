import http.client
import json
import re
import socket
import tempfile
from contextlib import closing

import pytest

from kubematrix.testing import dig, scaled

from ...kubectl.background import running_kubectl
from ...samples import service
from .workloads import controller

OWN_APIS = {"kube-aggregator.kubernetes.io/automanaged": "onstart"}


def check_server(cluster, kubectl):
    printed, served = json.loads(kubectl("version", "--output=json").stdout), cluster.api.get("/version").require()
    for key in ("major", "minor", "gitVersion", "gitCommit", "platform"):
        found = dig(printed, f"serverVersion.{key}")
        assert found == served[key], f"kubectl version should give the server's {key} {served[key]}, but gives {found}"
    assert dig(printed, "clientVersion.gitVersion"), f"kubectl version should give its own too, but prints {printed}"

    # Other groups come and go with other tests.
    own = {dig(api, "spec.group", "") for api in cluster.list("APIService", labels=OWN_APIS)}
    groups = [group for group in cluster.api.get("/apis").require()["groups"] if group["name"] in own]
    wanted = {"v1", *(version["groupVersion"] for group in groups for version in group["versions"])}
    listed = {line for line in kubectl("api-versions").stdout.split() if line.rpartition("/")[0] in own}
    assert listed == wanted, f"kubectl api-versions should agree with discovery, but differs in {listed ^ wanted}"

    info = re.sub(r"\x1b\[[\d;]*m", "", kubectl("cluster-info").stdout)
    line = f"is running at {cluster.api.endpoint.server}\n"
    assert line in info, f"kubectl cluster-info should say {line!r}, but says {info!r}"


def lacking(description, lines):
    """Those that begin no line of it, whatever its indentation and padding."""
    text = "\n".join(" ".join(line.split()) for line in description.splitlines())
    return [line for line in lines if not re.search(rf"^{re.escape(line)}([ /]|$)", text, re.MULTILINE)]


def check_descriptions(cluster, namespace, kubectl):
    name = namespace.ready_pod("ReplicationController", "web")
    pod, web = namespace.get("Pod", name), namespace.get("Service", "web")
    node, address = cluster.get("Node", pod["spec"]["nodeName"]), pod["status"]["podIP"]
    host, image = node["metadata"]["name"], pod["spec"]["containers"][0]["image"]
    expected = {
        f"pod/{name}": [
            f"Namespace: {namespace.name}",
            f"Node: {host}",
            "Labels: app=web",
            "Status: Running",
            f"IP: {address}",
            "Controlled By: ReplicationController/web",
            f"Image: {image}",
        ],
        "replicationcontroller/web": [
            "Selector: app=web",
            "Replicas: 1 current / 1 desired",
            "Pods Status: 1 Running / 0 Waiting",
            f"Image: {image}",
        ],
        "service/web": [
            "Selector: app=web",
            "Type: ClusterIP",
            f"IP: {web['spec']['clusterIP']}",
            "Port: http 8471/TCP",
            f"Endpoints: {address}:8080",
        ],
        f"node/{host}": [
            f"Kubelet Version: {node['status']['nodeInfo']['kubeletVersion']}",
            f"InternalIP: {pod['status']['hostIP']}",
            f"cpu: {node['status']['capacity']['cpu']}",
            "Ready True",
            f"{namespace.name} {name}",
        ],
        f"namespace/{namespace.name}": ["Status: Active"],
    }
    for subject, lines in expected.items():
        lines.append(f"Name: {subject.partition('/')[2]}")
        # The controllers may not yet have counted the ready pod.
        namespace.until(
            f"kubectl describe {subject} to lack none of the lines that the API gives",
            lambda subject=subject, lines=lines: lacking(kubectl("describe", subject).stdout, lines),
            lambda missing: not missing,
            seconds=45,
        )
    missing = kubectl("describe", "pod/missing", status=1)
    assert "not found" in missing.stderr, f"describing a missing pod should say that it is not found, but: {missing}"


def check_proxy(cluster, namespace, option, connect):
    """`connect` makes a socket to the address that the proxy announces."""
    with running_kubectl(cluster, namespace, "proxy", option) as proxy:

        def announced():
            assert proxy.status is None, f"kubectl proxy {option} should keep running, but ended: {proxy.said()}"
            return re.findall(r"Starting to serve on (\S+)\n", proxy.said())

        (address,) = namespace.until(f"kubectl proxy {option} to say where it serves", announced, seconds=45)
        # The second is for no anonymous user.
        for path, field in (("/api", "versions"), (namespace.path("Service", "web"), "metadata.uid")):
            with closing(http.client.HTTPConnection("localhost")) as connection:
                connection.sock = connect(address)
                connection.sock.settimeout(scaled(40))
                connection.request("GET", path)
                reply = connection.getresponse()
                content, wanted = reply.read(), dig(cluster.api.get(path).require(), field)
            assert reply.status == 200 and dig(json.loads(content), field) == wanted, (
                f"kubectl proxy {option} should serve {path} with {field} {wanted}, but gave {reply.status} {content}"
            )


def check_proxies(cluster, namespace):
    def by_port(address):
        connection = cluster.local_machine().socket()
        connection.connect(("127.0.0.1", int(address.rpartition(":")[2])))
        return connection

    check_proxy(cluster, namespace, "--port=0", by_port)
    with tempfile.TemporaryDirectory() as folder:  # pytest's own may be too long a path for a socket

        def by_file(_):
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(f"{folder}/proxy")
            return connection

        check_proxy(cluster, namespace, f"--unix-socket={folder}/proxy", by_file)


@pytest.mark.behaviour(
    "core/kubectl-reads",
    needs=["binaries", "controllers", "node"],
    uses=("kubectl", "workload-controllers", "endpoint-controllers", "scheduler"),
    follows="control-plane",
    docs="https://kubernetes.io/docs/reference/kubectl/",
    seconds=7,
)
def test_kubectl_reads(cluster, namespace, kubectl, observed):
    """kubectl's version, api-versions, cluster-info, describe and proxy MUST agree with the API.

    It describes a pod, and the pod's controller, Service, node and namespace. For a missing pod it exits with 1. The
    proxy serves on a port of its own choice, and on a Unix socket.
    """
    namespace.create(controller(namespace, "ReplicationController", namespace.pod("web")))
    ports = [{"name": "http", "port": 8471, "targetPort": 8080}]
    namespace.create(service(selector={"app": "web"}, ports=ports)(namespace, "web"))
    check_server(cluster, kubectl)
    check_proxies(cluster, namespace)
    check_descriptions(cluster, namespace, kubectl)
    return observed.present()
