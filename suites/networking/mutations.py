"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, misreads, rewrites, sets

MUTATIONS = [
    Mutation(
        "kube-proxy learns of no backend",
        {
            "networking/service-l4": "an answer from",
        },
        flags=("controller-manager:controllers=*,-endpointslice",),
        shared=True,
    ),
    Mutation(
        "Services get no Endpoints",
        {"networking/ingress-l7": "each URL to reach its backend"},
        flags=("controller-manager:controllers=*,-endpoint",),
        shared=True,
    ),
    Mutation(
        "kube-proxy writes no rule for a Service",
        {"networking/service-l4": "a refusal"},
        before=rewrites(
            "services", "true", sets("/metadata/labels", "{'service.kubernetes.io/service-proxy-name': 'another'}")
        ),
    ),
    Mutation(
        "UDP goes to the wrong port",
        {"networking/service-l4": "an answer over UDP"},
        before=rewrites(
            "services",
            "object.spec.?ports.orValue([]).exists(port, port.protocol == 'UDP')",
            sets('/spec/ports/" + string(size(object.spec.ports) - 1) + "/targetPort', "9"),
        ),
    ),
    Mutation(
        "kube-proxy opens node ports on every address",
        {"networking/node-port-primary": "'second': 'first'"},
        before=misreads("kube-proxy", 's/"primary"/"0.0.0.0\\/0"/'),
    ),
    Mutation(
        "kubeadm installs CoreDNS 1.6",
        dict.fromkeys(("networking/coredns-metric-names", "networking/coredns-upstream-removed"), "observed absent"),
        before={
            "kubeadm": """case "$*" in "config images list"*)
            "$real" "$@" | /bin/sed 's/coredns:.*/coredns:1.6.7/'; exit
        esac"""
        },
        shared=True,
    ),
]

NO_MUTATION = {
    "networking/ipvs-mode": "it needs a kernel with IPVS",
}
