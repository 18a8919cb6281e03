def ignores_ranges(cluster):
    """Whether ServiceCIDRs are stored to no effect, as on 1.33 with the gate off.

    An API server that allocates from them makes the first one before it is ready.
    """
    return cluster.find("ServiceCIDR", "kubernetes") is None
