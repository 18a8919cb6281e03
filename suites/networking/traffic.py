"""Connects to a Service from the pod "client"."""


def connect(namespace, address):
    """Says "answered" for the pod "web", "refused", or else what wget printed."""
    output = namespace.fetch("client", f"http://{address}/")
    if output.stdout == "web\n":
        return "answered"
    return "refused" if "Connection refused" in output.stderr else output.stdout + output.stderr


def wait_for_answer(namespace, address):
    namespace.until(f"an answer from {address}", lambda: connect(namespace, address), lambda seen: seen == "answered")
