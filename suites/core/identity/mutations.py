"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, beforehand

from ..admission.mutations import FIRST, SECOND, without_plugins

MUTATIONS = [
    Mutation(
        "pods get no credentials",
        {"core/token-mount": "the token should be mounted"},
        flags=without_plugins("ServiceAccount"),
        spares=("core/token-issuer-discovery",),
        **FIRST,
    ),
    Mutation(
        "every request is allowed",
        {
            "core/access-reviews": "an account without a Role should be denied",
            "core/certificate-requests": "should not be able to approve",
        },
        flags=("apiserver:authorization-mode=Node,RBAC,AlwaysAllow",),
        spares=("core/token-request",),
        **FIRST,
    ),
    Mutation(
        "pods are given another authority than the API server's",
        dict.fromkeys(("core/root-ca", "core/token-mount"), "should hold the API server's authority"),
        before={"kube-controller-manager": 'set -- "$@" "--root-ca-file=$HOME/pki/front-proxy-ca.crt"'},
        **SECOND,
    ),
    Mutation(
        "the API server takes tokens that are meant for someone else",
        {"core/token-request": "should not authenticate for the API server"},
        flags=("apiserver:api-audiences=https://kubernetes.default.svc.cluster.local,requested.kubematrix.test",),
        **SECOND,
    ),
    Mutation(
        "service accounts may not read their issuer's documents",
        {"core/token-issuer-discovery": "should be able to read /.well-known"},
        before=beforehand("kubectl delete clusterrolebinding system:service-account-issuer-discovery"),
        spares=("core/access-reviews",),
        **SECOND,
    ),
    Mutation(
        "whoever may write a request's status may sign for any signer",
        {"core/certificate-requests": "should not be able to sign"},
        flags=without_plugins("CertificateSigning"),
        **SECOND,
    ),
    Mutation(
        "nothing publishes the cluster's authority",
        {"core/root-ca": "a new namespace should get the ConfigMap"},
        flags=("controller-manager:controllers=*,-root-ca-cert-publisher",),
    ),
]
