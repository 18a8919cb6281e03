"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation

from ..admission.mutations import SECOND


def _takes(word, instead):
    """For `before`: kubectl gets `instead` for each argument that matches this shell pattern."""
    return {"kubectl": f'for word; do shift; case $word in {word}) word={instead};; esac; set -- "$@" "$word"; done'}


MUTATIONS = [
    Mutation(
        "kubectl describes a Service without its endpoints",
        {"core/kubectl-reads": "describe service/web to lack none.*Endpoints"},
        before={"kubectl": 'case "$*" in *" describe service/"*) "$real" "$@" | /bin/sed /^Endpoints:/d; exit; esac'},
        **SECOND,
    ),
    Mutation(
        "kubectl's dry run stores the object",
        {"core/kubectl-writes": "should store nothing"},
        before=_takes("--dry-run=server", "--dry-run=none"),
        **SECOND,
    ),
    Mutation(
        "kubectl scale never scales down",
        {"core/kubectl-application": "should set 1 replicas"},
        before=_takes("--replicas=1", "--replicas=2"),
        **SECOND,
    ),
    Mutation(
        "kubectl logs ignores --since",
        {"core/kubectl-logs": "only the lines after the pause"},
        before=_takes("--since=*", "--since=24h"),
        **SECOND,
    ),
    Mutation(
        "kubectl apply validates nothing",
        {"core/kubectl-custom-resources": "kubectl apply should refuse"},
        before={"kubectl": 'case "$*" in *" apply "*) set -- "$@" --validate=false; esac'},
        **SECOND,
    ),
]
