"""Services in front of the backends of a kube-proxy of the test's own."""

import re

from kubematrix.parts.kube_proxy import BACKEND_PORT, BACKENDS

OWN_PROXY = {"needs": ["binaries", "node", "machines"], "follows": "control-plane"}
"""For the marker. The program is the control plane's release, and the node only lends its name."""
PORTS = [{"name": "tcp", "port": 80, "protocol": "TCP"}]
UDP_PORTS = [{"name": "udp", "port": 80, "protocol": "UDP"}]


def service(name, **spec):
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": {"ports": PORTS, **spec}}


def point(namespace, proxy, created, backend="first"):
    """Makes this the Service's only backend, in both of the kinds that a kube-proxy may read."""
    name, address = created["metadata"]["name"], BACKENDS[backend]
    ports = [
        {"name": port["name"], "protocol": port["protocol"], "port": BACKEND_PORT} for port in created["spec"]["ports"]
    ]
    endpoints = namespace.render("networking/endpoints.yaml", name=name, address=address, mirrored=False)
    namespace.apply(endpoints | {"subsets": [{"addresses": [{"ip": address, "nodeName": proxy.node}], "ports": ports}]})
    if namespace.serves("EndpointSlice"):
        piece = namespace.render("networking/endpoint-slice.yaml", name=name, address=address)
        if namespace.serves("discovery.k8s.io/v1/EndpointSlice"):
            piece["endpoints"][0]["nodeName"] = proxy.node
        namespace.apply(piece | {"ports": ports})


def wait_for(namespace, proxy, backend, address, port=80, **how):
    return namespace.until(
        f"{backend} to answer at {address}:{port}",
        lambda: proxy.ask(address, port, **how),
        lambda answer: answer.name == backend,
    )


def forwarded(namespace, proxy, name, **spec):
    """A new Service, once its cluster IP answers. kube-proxy has then dealt with every earlier change to a Service."""
    created = namespace.create(service(name, **spec))
    point(namespace, proxy, created)
    udp = created["spec"]["ports"][0]["protocol"] == "UDP"
    wait_for(namespace, proxy, "first", created["spec"]["clusterIP"], udp=udp)
    return created


def node_port_answers(namespace, proxy, **places):
    """Who answers on a new node port at each of these addresses, once it works at the Node's own."""
    port = forwarded(namespace, proxy, "web", type="NodePort")["spec"]["ports"][0]["nodePort"]
    wait_for(namespace, proxy, "first", proxy.address, port)
    answers = {name: proxy.ask(address, port, local=address == "127.0.0.1").name for name, address in places.items()}
    namespace.delete("Service", "web")
    return answers


def refuses(exited, value):
    """Whether kube-proxy ended over this value in its configuration."""
    return bool(re.search(rf'Invalid value: [^:]*"{value}\\?"', exited.log))
