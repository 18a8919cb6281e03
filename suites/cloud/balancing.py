"""A LoadBalancer Service, and requests to it as a balancer sends them."""

from http.client import HTTPConnection, HTTPException

from kubematrix.testing import dig


def create_balanced_service(namespace):
    service = namespace.render("service.yaml", name="web")
    service["spec"]["type"] = "LoadBalancer"
    return namespace.create(service)


def wait_for_address(namespace):
    def address(service):
        return dig(service, "status.loadBalancer.ingress[0].ip")

    return address(namespace.wait("Service", "web", address, "to have an address"))


def ask_backend(provider, address, port):
    """The status and text of a node's answer, or None and the reason for its silence."""
    client = HTTPConnection(address, port)
    try:
        client.sock = provider.connect(address, port)
        client.request("GET", "/")
        response = client.getresponse()
        return response.status, response.read().decode()
    except (OSError, HTTPException) as error:
        return None, repr(error)
    finally:
        client.close()


def wait_for_pod_behind(namespace, provider, address, port):
    namespace.until(
        f"the pod's answer from {address}:{port}",
        lambda: ask_backend(provider, address, port),
        lambda answer: answer == (200, "web\n"),
    )
