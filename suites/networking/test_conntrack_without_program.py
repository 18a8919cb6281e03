import pytest

from kubematrix.parts.kube_proxy import own_proxy

from .forwarding import OWN_PROXY, UDP_PORTS, forwarded, point, service


@pytest.mark.behaviour(
    "networking/conntrack-without-program",
    default="1.32",
    docs="https://github.com/kubernetes/kubernetes/blob/master/CHANGELOG/CHANGELOG-1.32.md",
    seconds=8,
    **OWN_PROXY,
)
def test_conntrack_without_program(cluster, namespace, observed):
    """With no conntrack program, kube-proxy MUST still move a UDP client off a backend that has left its Service.

    The client keeps its source port, so the kernel sends it to the old backend until that entry is deleted.
    """
    with own_proxy(cluster, without=["conntrack"]) as proxy, proxy.client_socket(udp=True) as steady:
        created = forwarded(namespace, proxy, "udp", ports=UDP_PORTS)
        address = created["spec"]["clusterIP"]

        def wait_for_second(at, **how):
            def look():
                proxy.ask_with(steady, address)  # or its entry might just expire
                return proxy.ask(at, **how).name

            namespace.until(f"the second backend to answer at {at}", look, lambda name: name == "second")

        assert proxy.ask_with(steady, address).name == "first"
        point(namespace, proxy, created, "second")
        wait_for_second(address, udp=True)
        # Entries are deleted after the rules are written, but before the next rules are.
        later = namespace.create(service("later"))
        point(namespace, proxy, later, "second")
        wait_for_second(later["spec"]["clusterIP"])
        reached, log = proxy.ask_with(steady, address).name, proxy.log()

    if reached == "first" and "error looking for path of conntrack" in log:
        return observed.absent("kube-proxy can't find conntrack, and the client stays with the old backend")
    assert reached == "second"
    return observed.present()
