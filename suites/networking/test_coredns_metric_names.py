import re

import pytest

from .coredns import NOTES, create_coredns, image_under_test

NEW = {"coredns_dns_requests_total", "coredns_dns_responses_total"}
OLD = {"coredns_dns_request_count_total", "coredns_dns_response_rcode_count_total"}


@pytest.mark.behaviour(
    "networking/coredns-metric-names",
    default="1.19",
    needs=["node"],
    follows="control-plane",
    docs=NOTES,
    breaking=True,
    seconds=7,
)
def test_coredns_metric_names(cluster, namespace, observed, tmp_path):
    """CoreDNS MUST count queries as coredns_dns_requests_total and coredns_dns_responses_total, not by the old names.

    The change is CoreDNS 1.7.0's, and the timeline is kubeadm's, which installs that from 1.19. The test runs the
    image of the cluster's own CoreDNS. Without one, conda-forge's CoreDNS stands in, but only for releases whose
    kubeadm installs 1.7.0 or later.
    """

    def counters_after_a_query():
        namespace.exec("client", ["timeout", "2", "nslookup", "probe.example.", f"{address}:1053"])
        metrics = namespace.fetch("client", f"http://{address}:9153/metrics").stdout
        return sorted(set(re.findall(r"^(\w+)\{.*\} [1-9]", metrics, re.MULTILINE)) & (NEW | OLD))

    create_coredns(namespace, "dns", image_under_test(cluster, observed, tmp_path), "whoami\nprometheus :9153")
    namespace.start(namespace.pod("client"))
    address = namespace.wait_ready("dns")["status"]["podIP"]
    names = set(namespace.until("the query to be counted", counters_after_a_query, lambda names: len(names) >= 2))
    if names == OLD:
        return observed.absent("it counts by the old names")
    assert names == NEW
    return observed.present()
