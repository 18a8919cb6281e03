"""Tells a server that is broken from one that only fails a request."""

from collections.abc import Callable
from contextlib import suppress

from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.reply import Reply
from kubematrix.model.errors import ClusterError, NotRun


def check_storage(api: Api) -> None:
    """Raises ClusterError unless the server can read etcd."""
    try:
        # A real read, as /healthz gives etcd only 2 s, which a busy machine exceeds.
        reply = api.quiet.get("/api/v1/namespaces/default")
    except NoAnswer as error:
        raise ClusterError(f"the API server is down: {error}") from None
    if reply.status >= 500:
        raise ClusterError(f"the API server can't reach etcd: {reply.message}")


def on_server_faults(api: Api, check_health: Callable[[], None]) -> None:
    """Without etcd, each of many objects would take half a minute to fail, and would then seem to be refused."""

    def listen(reply: Reply) -> None:
        if reply.status >= 500:
            check_health()

    api.listener = listen


def check_storage_if_allowed(api: Api) -> None:
    """For somebody's own cluster, whose roles may forbid that read."""
    with suppress(NotRun):
        check_storage(api)
