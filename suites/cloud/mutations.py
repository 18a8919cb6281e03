"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, beforehand

MUTATIONS = [
    Mutation(
        "the API server allows every request",
        {"cloud/controller-manager-rbac": r"\[200, 200\] == \[403, 403\]"},
        flags=("apiserver:authorization-mode=Node,RBAC,AlwaysAllow",),
        shared=True,
    ),
    Mutation(
        "a node's conditions bring no taints",
        {"cloud/pod-cidr-routes": "to be tainted"},
        # With that admission plugin, every node would keep the taint that it starts with.
        flags=(
            "controller-manager:controllers=*,-nodelifecycle",
            "apiserver:disable-admission-plugins=TaintNodesByCondition",
        ),
        shared=True,
    ),
    Mutation(
        "nodes get ranges of the default size",
        {"cloud/pod-cidr-allocation": "24 == 23"},
        flags=("controller-manager:node-cidr-mask-size=24",),
        shared=True,
    ),
    Mutation(
        "kube-proxy learns of no backend",
        {
            "cloud/load-balancer-provisioned": "an answer from http://web/",
            "cloud/load-balancer-backend-sync": "the pod's answer from",
        },
        flags=("controller-manager:controllers=*,-endpointslice",),
        shared=True,
    ),
    Mutation(
        "the kubelet expects no cloud provider",
        {"cloud/uninitialized-taint": r"assert \{.*uninitialized.* in \["},
        flags=("kubelet:cloud-provider=",),
        shared=True,
    ),
    Mutation(
        "a built-in binding gives providers their rights",
        {"cloud/controller-manager-rbac": "has a right of Kubernetes' own"},
        before=beforehand(
            """kubectl create clusterrolebinding own --clusterrole=cluster-admin --user=system:cloud-controller-manager
            kubectl label clusterrolebinding own kubernetes.io/bootstrapping=rbac-defaults"""
        ),
    ),
    Mutation(
        "a node port that was given up hangs",
        {"cloud/load-balancer-provisioned": "the node port to refuse"},
        before={"kube-proxy": 'case "$*" in *--config*) iptables -w -A INPUT -p tcp --dport 30000:32767 -j DROP; esac'},
    ),
]
