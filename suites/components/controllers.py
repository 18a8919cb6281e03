"""Controller managers and schedulers of a test's own, which take no work from the cluster's."""

MANAGER, SCHEDULER = "kube-controller-manager", "kube-scheduler"
# Nothing listens there, so the program serves its own ports and waits.
NO_CLUSTER = {"master": "https://127.0.0.1:1"}


def no_plain_port(cluster):
    return {} if cluster.version.at_least("1.23") else {"port": "0"}


def command(program, flags):
    return [program, *(f"--{name}={value}" for name, value in flags.items())]
