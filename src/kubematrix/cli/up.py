"""kubematrix up: starts a cluster and leaves it running."""

import shlex
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import replace

from kubematrix.backends.base import RunningCluster
from kubematrix.cli.arguments import MOST_NODES, add_options, read_options
from kubematrix.cli.output import tell
from kubematrix.model.errors import InputError, KubematrixError
from kubematrix.model.spec import Spec
from kubematrix.model.versions import parse_testable
from kubematrix.options.flags import options_of
from kubematrix.options.settings import pool_for, resolve
from kubematrix.output.words import counted


def configure(parser: ArgumentParser) -> None:
    parser.epilog = 'Standard output is for the shell: eval "$(kubematrix up 1.34)" points kubectl at the cluster.'
    parser.add_argument("release", metavar="VERSION", help="1.34 or 1.34.0")
    parser.add_argument("--nodes", type=int, metavar="N", help="0 is the control plane alone (default: 1, if possible)")
    add_options(parser, options_of("up"))


def run(options: Namespace) -> int:
    given = replace(read_options(options), version=(parse_testable(options.release),))
    if given.backend == "existing":
        raise InputError("an existing cluster is up already. Choose --k8s-backend kind or native.")
    if not 0 <= (options.nodes or 0) <= MOST_NODES:
        raise InputError(f"--nodes is {options.nodes}. Give a number from 0 to {MOST_NODES}.")
    settings, backend = resolve(given)
    column = settings.columns[0]
    no_nodes = (backend.lacks_on(column.on_nodes) | backend.lacks()).get("node")
    nodes = int(not no_nodes) if options.nodes is None else options.nodes
    if options.nodes is None and no_nodes:
        tell(f"Starting the control plane alone: {no_nodes}")
    for note in settings.notes:
        tell(f"kubematrix: {note}")
    spec = Spec(
        release=column.version,
        nodes=nodes,
        node_release=column.node_version,
        setup=settings.setup,
        default_storage=True,
    )
    with pool_for(given) as pool, pool.lease(backend, spec) as lease:
        cluster, instructions, lease.keep = lease.cluster, _instructions(lease.cluster), True
    if pool.problems:
        return 2
    size = counted(nodes, "node")
    tell(f"{cluster.access.name} is up: Kubernetes {spec.release} on {backend.name}, with {size}. To use it:")
    print(f"export KUBECONFIG={shlex.quote(cluster.access.kubeconfig)}", flush=True)
    tell(instructions)
    return 0


def _instructions(cluster: RunningCluster) -> str:
    kubectl = "kubectl"
    with suppress(KubematrixError):  # then the user's own will do
        kubectl = shlex.quote(str(cluster.program("kubectl")))
    image = [f"Its nodes have the image {cluster.access.image}."] if cluster.access.spec.nodes else []
    return "\n".join([f"{kubectl} get nodes", *image, f"End it with: kubematrix down {cluster.access.name}"])
