"""LoadBalancer Services that no cloud acts on, wherever it knows of classes."""

from .forwarding import service

CLASS = "kubematrix.example/none"
DOCS = "https://kubernetes.io/docs/concepts/services-networking/service/"


def balancer(name, **spec):
    return service(name, **{"type": "LoadBalancer", "loadBalancerClass": CLASS, **spec})
