import threading

import pytest

from kubematrix.parts.webhooks import Refusal, conversion_webhook
from kubematrix.testing import NoAnswer

from .widgets import Widgets

REFUSAL = "the test's conversion is switched off"


@pytest.mark.behaviour(
    "api/resilient-watch-cache-init",
    gate="ResilientWatchCacheInitialization",
    default="1.31",
    stable="1.34",
    needs=["cluster-changes", "machines"],
    docs="https://kep.k8s.io/4568",
    alone=True,  # a resource that can't be listed holds up the garbage collector
    seconds=6,
)
def test_resilient_watch_cache_init(cluster, namespace, observed):
    """While a watch cache can't start, watches and cached lists MUST get 429 with Retry-After, and MUST NOT hang.

    A failing conversion webhook keeps the cache from starting. Vendors list this under 1.34, when it became stable.
    """
    widgets = Widgets(cluster, namespace)
    widgets.create("stored-as-v1")
    path = widgets.path.replace("/v1/", "/v2/")
    repaired = threading.Event()

    def convert(widget, api_version):
        if not repaired.is_set():
            raise Refusal(REFUSAL)
        return widget

    def get(**params):
        return cluster.api.get(path, params=params, obey_retry_after=False)

    def watch(seconds=40):
        """The status and its Retry-After. None if the server keeps silent."""
        params = {"watch": "true", "resourceVersion": "0", "timeoutSeconds": 2}
        try:
            with cluster.api.stream(path, params=params, seconds=seconds) as response:
                return response.status, response.headers.get("Retry-After")
        except NoAnswer:
            return None, None

    with conversion_webhook(cluster, convert) as conversion:
        (v1,) = cluster.get("CustomResourceDefinition", widgets.definition)["spec"]["versions"]
        spec = {"versions": [v1 | {"storage": False}, v1 | {"name": "v2"}], "conversion": conversion}
        cluster.patch("CustomResourceDefinition", widgets.definition, {"spec": spec})
        try:
            cluster.until(
                "a get to go to etcd, and fail at the webhook",
                lambda: cluster.api.get(f"{path}/stored-as-v1"),
                lambda reply: reply.status == 500 and REFUSAL in reply.message,
            )
            listed, limited = get(resourceVersion="0"), get(resourceVersion="0", limit=1)
            watched, retry_after = watch(seconds=3 if listed.status == 500 else 40)
        finally:
            repaired.set()
            cluster.until("the cache to start once conversion works", watch, lambda answer: answer[0] == 200)
            cluster.delete("CustomResourceDefinition", widgets.definition)
            cluster.wait_gone("CustomResourceDefinition", widgets.definition)

    assert limited.status == 500 and REFUSAL in limited.message, limited
    if listed.status == 500:
        assert REFUSAL in listed.message and watched in (None, 503), (listed, watched)
        return observed.absent("the list went to etcd, and the watch hung")
    assert listed.status == 429 and "initializing" in listed.message and listed.headers["Retry-After"], listed
    assert watched == 429 and retry_after
    return observed.present()
