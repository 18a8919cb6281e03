"""The cluster that this area's rows share where the default one won't do."""

from kubematrix.testing import Setup

POD_RANGE = "10.244.0.0/16"
NODE_PREFIX = 23
"""Not the default of 24, which shows that the flags decide."""

# Its node is tainted until cloud/uninitialized-taint has run.
EXTERNAL_CLOUD = Setup(
    flags={
        "kubelet": {"cloud-provider": "external"},
        "controller-manager": {
            "allocate-node-cidrs": "true",
            "cluster-cidr": POD_RANGE,
            "node-cidr-mask-size": str(NODE_PREFIX),
        },
    },
)
