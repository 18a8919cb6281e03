import re

import pytest

from .coredns import NOTES, create_coredns, metrics_of, releases_own_pods, stand_in_for_kubeadms

NEW = {"coredns_dns_requests_total", "coredns_dns_responses_total"}
OLD = {"coredns_dns_request_count_total", "coredns_dns_response_rcode_count_total"}


@pytest.mark.behaviour(
    "networking/coredns-metric-names",
    default="1.19",
    needs=["node"],
    follows="control-plane",
    docs=NOTES,
    breaking=True,
    remedy="Use the new names in dashboards and alerts.",
    seconds=7,
    unverified="It has been absent only by the tag in kubeadm's list: no CoreDNS before 1.7 has run.",
)
def test_coredns_metric_names(cluster, namespace, observed, tmp_path):
    """The cluster's CoreDNS MUST count queries as coredns_dns_requests_total and coredns_dns_responses_total, and not
    by the old names. Where the cluster has none of the release's, kubeadm MUST list CoreDNS 1.7.0 or later.

    The change is CoreDNS 1.7.0's, and the timeline is kubeadm's, which installs that from 1.19.
    """

    def counters_after_a_query():
        namespace.exec("client", ["timeout", "2", "nslookup", "kubernetes.default.svc.cluster.local.", server])
        return sorted(set(re.findall(r"^(\w+)\{.*\} [1-9]", metrics_of(namespace, pod), re.MULTILINE)) & (NEW | OLD))

    namespace.start(namespace.pod("client"))
    if pods := releases_own_pods(cluster, namespace):
        pod, server = pods[0], pods[0]["status"]["podIP"]
        if not cluster.disposable and not metrics_of(namespace, pod):
            pytest.skip("needs CoreDNS's metrics on port 9153: this cluster has moved them, or keeps pods from them.")
    elif image := stand_in_for_kubeadms(cluster, observed, tmp_path):
        create_coredns(namespace, "dns", image, "whoami\nprometheus :9153")
        pod = namespace.wait_ready("dns")
        server = f"{pod['status']['podIP']}:1053"
    else:
        return None
    names = set(namespace.until("the query to be counted", counters_after_a_query, lambda names: len(names) >= 2))
    if names == OLD:
        return observed.absent("it counts by the old names")
    assert names == NEW
    return observed.present()
