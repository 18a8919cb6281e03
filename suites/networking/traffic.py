"""Connects to a Service from the pod "client"."""

# The last two are those of proxies other than kube-proxy, such as Cilium. A timeout is never one.
REFUSALS = ("Connection refused", "Operation not permitted", "No route to host")


def connect(namespace, address):
    """Says "answered" for the pod "web", "refused", or else what wget printed."""
    output = namespace.fetch("client", f"http://{address}/")
    if output.stdout == "web\n":
        return "answered"
    return "refused" if any(words in output.stderr for words in REFUSALS) else output.stdout + output.stderr


def wait_for_answer(namespace, address):
    namespace.until(f"an answer from {address}", lambda: connect(namespace, address), lambda seen: seen == "answered")
