"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, misreads

MUTATIONS = [
    Mutation(
        "kube-proxy takes a string for featureGates",
        {"components/kube-proxy-feature-gates-map": r"assert \(not True"},
        before=misreads("kube-proxy", 's/"AllAlpha=false"/{}/'),
        shared=True,
    ),
    Mutation(
        "kubeadm ignores etcd and imageRepository",
        {
            "components/kubeadm-external-etcd": "Left contains 1 more item.*etcd",
            "components/kubeadm-image-repository": "kubeadm asks for registry.k8s.io/",
        },
        before=misreads("kubeadm", r's/"\(etcd\|imageRepository\)":/"ignored":/'),
        shared=True,
    ),
]

NO_MUTATION = {
    "components/cloud-controller-manager-unshipped": "it reads upstream's archive, and no cluster",
    "components/hyperkube-removed": "it reads upstream's archive, and no cluster",
    "components/release-binaries": "it reads upstream's archive, and no cluster",
}
