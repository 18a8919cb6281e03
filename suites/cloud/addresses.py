"""The addresses of a node of the test's own, whose kubelet leaves them to a cloud provider."""

import fcntl
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

from kubematrix.testing import NotRun, dig

EXTERNAL = {"cloud-provider": "external"}
_SIOCSIFADDR = 0x8916


def internal_addresses(node):
    return [entry["address"] for entry in dig(node, "status.addresses", []) if entry["type"] == "InternalIP"]


def add_ipv6_address(machine, address):
    """To its loopback, where it needs no route."""

    def add():
        machine.enter_network()
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as any_socket:
            request = struct.pack("16sIi", socket.inet_pton(socket.AF_INET6, address), 128, socket.if_nametoindex("lo"))
            fcntl.ioctl(any_socket, _SIOCSIFADDR, request)

    with ThreadPoolExecutor(1) as thread:  # a thread keeps the namespace that it enters
        try:
            thread.submit(add).result()
        except OSError as error:
            raise NotRun(f"needs a kernel with IPv6: {error}") from None
