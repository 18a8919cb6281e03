from ipaddress import ip_network

from kubematrix.testing import dig


def wait_for_range(cluster, node):
    found = cluster.wait("Node", node, lambda found: dig(found, "spec.podCIDR"), "to have a pod range")
    return ip_network(found["spec"]["podCIDR"])
