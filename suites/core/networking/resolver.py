"""The cluster's DNS, as a pod is told of it."""

from typing import NamedTuple

DOCS = "https://kubernetes.io/docs/concepts/services-networking/dns-pod-service/"
ASKS_DNS = ("dns", "scheduler", "kubelet-api")
"""For the marker's `uses`."""
CACHED_SECONDS = 60
"""For a wait: kubeadm's CoreDNS keeps an answer for 30 s, also a negative one."""


class Resolver(NamedTuple):
    server: str
    domain: str

    def full_name(self, namespace, name):
        return f"{name}.{namespace.name}.svc.{self.domain}"


def resolv_conf(namespace, pod):
    """The values of each keyword."""
    settings = {}
    for line in namespace.exec(pod, ["cat", "/etc/resolv.conf"]).stdout.splitlines():
        if words := line.partition("#")[0].split():
            settings.setdefault(words[0], []).extend(words[1:])
    return settings


def resolver_of(namespace, pod):
    settings, own = resolv_conf(namespace, pod), f"{namespace.name}.svc."
    first = settings.get("search", [""])[0]
    assert settings.get("nameserver") and first.startswith(own), (
        f"a pod's resolv.conf must name a server, and search {own}DOMAIN first, but has {settings}"
    )
    return Resolver(settings["nameserver"][0], first.removeprefix(own).rstrip("."))
