"""The API server's own metrics."""

import pytest

from kubematrix.testing import dig, metric_samples

LISTS, CACHE_LISTS = "apiserver_storage_list_total", "apiserver_cache_list_total"
STRAY = 3
"""Lists that the garbage collector and the quota controller may add as they discover a resource."""


def require_one_server(cluster):
    """Counting takes one server: behind a balancer, a request and the look at the metrics may reach different ones."""
    endpoints = cluster.api.quiet.get("/api/v1/namespaces/default/endpoints/kubernetes").body
    if (count := len(dig(endpoints, "subsets[0].addresses", []))) > 1:
        pytest.skip(f"needs a cluster with one API server, to read its counters: this one has {count}.")


def lists_served(cluster, group):
    """How many lists of this group's custom resources the cache and etcd have served."""
    metrics = Metrics(cluster)
    if metrics.has(LISTS, 'storage="'):  # from 1.37 one counter has both
        return [metrics.total(LISTS, group, f'storage="{name}"') for name in ("watchcache", "etcd")]
    assert metrics.has(CACHE_LISTS) or not cluster.version.at_least("1.23"), "no count of the cache"
    cache = metrics.total(CACHE_LISTS, group)
    if metrics.has(LISTS):
        return cache, metrics.total(LISTS, group)
    # Before 1.23 there is only one count, for all custom resources together.
    return cache, metrics.total("etcd_request_duration_seconds_count", 'operation="list', "nstructured")


class Metrics:
    """The metrics at one moment."""

    def __init__(self, cluster, api=None):
        reply = (api or cluster.api).quiet.get("/metrics", headers={"Accept": "text/plain"})
        reply.require()
        self._text = reply.text

    def has(self, name, label=""):
        return any(label in found for found, _ in self._series(name))

    def total(self, name, *labels):
        """The sum of the series whose labels hold each of these texts. Label names differ from minor to minor."""
        return sum(value for found, value in self._series(name) if all(label in found for label in labels))

    def _series(self, name):
        samples = metric_samples(self._text, name)
        return [(",".join(f'{key}="{text}"' for key, text in one.labels.items()), one.value) for one in samples]
