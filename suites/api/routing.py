"""Servers of the test's own behind a Service, which the API server reaches by their endpoints."""

from kubematrix.testing import Setup, dig

BY_ENDPOINTS = Setup(flags={"apiserver": {"enable-aggregator-routing": "true"}})


def control_plane_address(cluster):
    return cluster.in_namespace("default").get("Endpoints", "kubernetes")["subsets"][0]["addresses"][0]["ip"]


def node_address(node):
    return next(one["address"] for one in dig(node, "status.addresses") if one["type"] == "InternalIP")


def service(namespace, name):
    """It has no selector. Returns the reference to it."""
    namespace.create({"kind": "Service", "metadata": {"name": name}, "spec": {"ports": [{"name": "tls", "port": 443}]}})
    return {"namespace": namespace.name, "name": name}


def endpoints(name, port, *addresses, mirrored=True):
    labels = {} if mirrored else {"endpointslice.kubernetes.io/skip-mirror": "true"}
    subset = {"addresses": [{"ip": address} for address in addresses], "ports": [{"name": "tls", "port": port}]}
    return {"kind": "Endpoints", "metadata": {"name": name, "labels": labels}, "subsets": [subset]}


def endpoint_slice(name, port, *addresses):
    return {
        "kind": "EndpointSlice",
        "metadata": {"name": name, "labels": {"kubernetes.io/service-name": name}},
        "addressType": "IPv4",
        "endpoints": [{"addresses": [address], "conditions": {"ready": True}} for address in addresses],
        "ports": [{"name": "tls", "port": port}],
    }
