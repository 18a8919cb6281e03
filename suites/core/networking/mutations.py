"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, misreads, rewrites, sets


def drops_between_nodes(match=""):
    """For `before`: packets for other nodes' pods are lost, if they fit this iptables match."""
    # Only a node's own kubelet is given an address, and it runs in that node's network namespace.
    return {
        "kubelet": f"""case "$(cat /proc/sys/kernel/hostname) $*" in node-*" --node-ip=172.30.0."*)
            iptables -w -t mangle -A POSTROUTING -o eth0 -d 10.244.0.0/16 {match} -j DROP || exit
        esac"""
    }


MUTATIONS = [
    Mutation(
        "DNS is down",
        {
            "core/dns-services": "a DNS query for the A of kubernetes.default",
            "core/dns-pod-names": "a DNS query for the A of alpha.served",
            "core/dns-external-name": "a CNAME for the target",
            "core/dns-config": "the bare name to resolve",
            "core/service-type-change": "must give 'target'",
            "core/kubectl-application": "the front to return",
        },
        # The first node's address, where nothing listens on port 53.
        before=misreads("kubelet", '/"clusterDNS"/ { n; s/".*"/"172.30.0.11"/; }'),
        spares=("core/hosts-file", "core/node-port"),
    ),
    Mutation(
        "kube-proxy has stopped",
        {
            "core/service-protocols": "the Service to forward TCP and UDP",
            "core/service-manual-endpoints": "two slices to lead to two ports",
            "core/node-port": "the Service to answer on its address",
            "core/session-affinity": "a request without an answer",
            "core/service-type-change": "the changed Services to reach their pod",
            "core/kubernetes-service": "must give 'connected'",
            "core/kubectl-application": "the front to return",
        },
        before={"kube-proxy": 'case "$*" in *--config=*) exec sleep 86400; esac'},
        spares=("core/pod-network", "core/service-endpoints"),
    ),
    Mutation(
        "pods can't reach other nodes' pods",
        {"core/pod-network": "the pod client to reach the pods on", "core/node-port": "the Service to answer"},
        before=drops_between_nodes(),
        spares=("core/daemonset-placement",),
    ),
    Mutation(
        "full-sized packets are lost between nodes",
        {"core/pod-network": "the size of"},
        before=drops_between_nodes("-m length --length 1400:65535"),
        shared="core-networking",
    ),
    Mutation(
        "no controller writes Endpoints",
        {"core/service-endpoints": "the Service to list nothing at first", "core/api-proxy": "left of the Service"},
        flags=("controller-manager:controllers=*,-endpoint",),
        shared="core-networking",
    ),
    Mutation(
        "Endpoints are not mirrored",
        {"networking/endpoint-slices-mirroring": "the mirrored slice"},
        flags=("controller-manager:controllers=*,-endpointslicemirroring",),
        shared="core-networking",
    ),
    Mutation(
        "the API server doesn't publish its address",
        {"core/kubernetes-service-slices": "an address in the slices"},
        flags=("apiserver:endpoint-reconciler-type=none",),
        shared="core-networking",
    ),
    Mutation(
        "pods that are not ready are listed as ready",
        {"core/service-endpoints-slices": "the Service to list both pods:"},
        before=rewrites("services", "has(object.spec.selector)", sets("/spec/publishNotReadyAddresses", "true")),
        shared="core-networking",
    ),
    Mutation(
        "a new Service loses its session affinity",
        {"core/session-affinity": "must give 'one', but gave 'several'"},
        before=rewrites(
            "services", "object.spec.sessionAffinity == 'ClientIP'", sets("/spec/sessionAffinity", "'None'")
        ),
        shared="core-networking",
    ),
]
