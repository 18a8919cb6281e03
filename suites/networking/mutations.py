"""Broken clusters on which this area's tests must fail, for scripts/broken-cluster."""

from kubematrix.testing.mutations import Mutation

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
]

NO_MUTATION = {
    "networking/ipvs-mode": "it needs a kernel with IPVS",
}
