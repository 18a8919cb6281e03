"""Broken clusters on which this area's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation

MUTATIONS = [
    Mutation(
        "the API server never gets GODEBUG",
        {"auth/webhook-cn-escape-hatch-removed": "never reached the API server"},
        before={"kube-apiserver": "unset GODEBUG"},
        shared=True,
    ),
]
