"""The API server's own metrics."""

import pytest

from kubematrix.testing import dig, metric_samples


def require_one_server(cluster):
    """Counting takes one server: behind a balancer, a request and the look at the metrics may reach different ones."""
    endpoints = cluster.api.quiet.get("/api/v1/namespaces/default/endpoints/kubernetes").body
    if (count := len(dig(endpoints, "subsets[0].addresses", []))) > 1:
        pytest.skip(f"needs a cluster with one API server, to read its counters: this one has {count}.")


class Metrics:
    """The metrics at one moment."""

    def __init__(self, cluster):
        reply = cluster.api.quiet.get("/metrics", headers={"Accept": "text/plain"})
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
