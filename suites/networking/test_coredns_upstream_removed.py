import re

import pytest

from kubematrix.parts.coredns import clusters_own_image
from kubematrix.testing import ObjectsWith, dig

from .coredns import NOTES, create_coredns, releases_own_pods, stand_in_for_kubeadms

# Nothing listens at the endpoint. CoreDNS starts all the same, after a few seconds.
PLUGIN = "kubernetes cluster.local {{\nendpoint http://127.0.0.1:1\n{option}\n}}"
OTHER_PLUGIN = "\ntemplate IN A example {\nupstream\n}"
# Only the plugin kubernetes refuses it. Some others ignore it.
OPTION = r"\bkubernetes\b[^{}\n]*\{[^}]*\n[ \t]*upstream\b"


@pytest.mark.behaviour(
    "networking/coredns-upstream-removed",
    default="1.19",
    needs=["node"],
    follows="control-plane",
    docs=NOTES,
    breaking=True,
    affects=ObjectsWith("data.Corefile", f".*{OPTION}.*", kind="ConfigMap"),
    harm="may-stop",  # kubeadm rewrites a Corefile that it knows
    remedy="Delete the option upstream from the Corefile.",
    seconds=12,
    unverified="It has been absent only by the tag in kubeadm's list: no CoreDNS before 1.7 has run.",
)
def test_coredns_upstream_removed(cluster, namespace, observed, tmp_path):
    """The cluster's CoreDNS MUST refuse to start with the option `upstream`, and its Corefile MUST be without it. Where
    the cluster has none of the release's, kubeadm MUST list CoreDNS 1.7.0 or later.

    The change is CoreDNS 1.7.0's, and the timeline is kubeadm's, which installs that from 1.19. Some vendors rewrite
    the Corefile in an upgrade, which CoreDNS itself doesn't.
    """

    def ended(name):
        return dig(namespace.get("Pod", name), "status.containerStatuses[0].state.terminated")

    def starts(name):
        namespace.wait("Pod", name, lambda pod: dig(pod, "status.phase") != "Pending", "to be started", judged=False)
        namespace.until(f"{name} to serve or to end", lambda: ended(name) or "CoreDNS-" in namespace.logs(name))
        return not ended(name)

    namespace.start(namespace.pod("client"))
    own = releases_own_pods(cluster, namespace)
    if not (image := clusters_own_image(cluster) if own else stand_in_for_kubeadms(cluster, observed, tmp_path)):
        return None
    create_coredns(namespace, "with", image, PLUGIN.format(option="upstream"))
    create_coredns(namespace, "without", image, PLUGIN.format(option="") + OTHER_PLUGIN)
    assert starts("without"), namespace.logs("without")
    if starts("with"):
        return observed.absent("it starts, and ignores the option")

    assert ended("with")["exitCode"] == 1
    assert "unknown property 'upstream'" in namespace.logs("with")
    corefile = dig(cluster.in_namespace("kube-system").find("ConfigMap", "coredns"), "data.Corefile", "")
    assert not re.search(OPTION, corefile), "CoreDNS won't survive its next restart"
    observed.affected(namespace.get("ConfigMap", "with"), control=namespace.get("ConfigMap", "without"))
    return observed.present()
