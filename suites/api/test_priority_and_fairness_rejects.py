import socket
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest

from kubematrix.testing import scaled

from .flow_control import User, assert_no_flow_control

# One share is 3 seats with the default limits. Large servers have more.
MOST_HELD = 64


@contextmanager
def unfinished_post(namespace, user):
    """A request that keeps its seat, because its body never comes."""
    endpoint = namespace.api.endpoint
    server = urlsplit(endpoint.server)
    headers = {
        "Host": server.netloc,
        "Content-Type": "application/json",
        "Content-Length": 100,
        "Expect": "100-continue",
    }
    lines = [f"{name}: {value}" for name, value in (headers | endpoint.headers() | user.headers).items()]
    request = f"POST {server.path.rstrip('/')}{namespace.path('ConfigMap')} HTTP/1.1"
    with (
        socket.create_connection((server.hostname, server.port or 443), timeout=scaled(40)) as plain,
        endpoint.tls.wrap_socket(plain, server_hostname=endpoint.tls_server_name or server.hostname) as connection,
    ):
        connection.sendall("\r\n".join([request, *lines, "", ""]).encode())
        # The server asks for the body only once the request has a seat.
        with connection.makefile("rb") as reply:
            yield int(reply.readline().split()[1])


@pytest.mark.behaviour(
    "api/priority-and-fairness-rejects",
    gate="APIPriorityAndFairness",
    alpha="1.18",
    default="1.20",
    stable="1.29",
    needs=["cluster-changes"],
    docs=["https://kubernetes.io/docs/concepts/cluster-administration/flow-control/", "https://kep.k8s.io/1040"],
)
def test_priority_and_fairness_rejects(cluster, namespace, observed):
    """A user who fills a level that rejects MUST get 429 with Retry-After, while other users are still served."""
    if namespace.api.endpoint.proxy:
        pytest.skip("needs a direct connection to the API server, to hold requests open: this one has a proxy.")
    user = User(namespace)
    has_levels = user.level() is not None
    if has_levels:
        user.give_own_level(cluster)
    else:
        assert_no_flow_control(cluster)

    with ExitStack() as held:
        seats = 0
        while seats < (MOST_HELD if has_levels else 8) and held.enter_context(unfinished_post(namespace, user)) == 100:
            seats += 1
        observed.note(f"the user holds {seats} requests open")
        reply = user.list()
        if not has_levels:
            assert seats == 8 and reply.ok, reply
            return observed.absent("there are no priority levels, and the user is served beside 8 open requests")
        assert seats and reply.status == 429 and reply.headers["Retry-After"].isdigit(), reply
        namespace.api.get(namespace.path("ConfigMap"), obey_retry_after=False).require()
    namespace.until("the user to be served again", user.list, lambda reply: reply.ok)
    return observed.present()
