"""Connects to a Service from the pod "client"."""

KUBE_PROXY = ("Connection refused",)
ANY_PROXY = (*KUBE_PROXY, "Operation not permitted", "No route to host")  # as Cilium's


def refusals_on(cluster):
    """On a cluster of ours, "No route to host" is what a Service gives that has no rule at all."""
    return KUBE_PROXY if cluster.disposable else ANY_PROXY


def connect(namespace, address, refusals=KUBE_PROXY):
    """Says "answered" for the pod "web", "refused", or else what wget printed."""
    output = namespace.fetch("client", f"http://{address}/")
    if output.stdout == "web\n":
        return "answered"
    return "refused" if any(words in output.stderr for words in refusals) else output.stdout + output.stderr


def wait_for_answer(namespace, address):
    namespace.until(f"an answer from {address}", lambda: connect(namespace, address), lambda seen: seen == "answered")
