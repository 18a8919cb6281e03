"""One special cluster for the rows whose settings don't meet."""

from kubematrix.testing import Setup

POD_RANGE = "10.244.0.0/16"
NODE_PREFIX = 23
"""Not the default of 24, which shows that the flags decide."""

EXTERNAL_CLOUD = Setup(
    flags={
        "kubelet": {"cloud-provider": "external"},
        "controller-manager": {
            "allocate-node-cidrs": "true",
            "cluster-cidr": POD_RANGE,
            "node-cidr-mask-size": str(NODE_PREFIX),
        },
    },
    env={"apiserver": {"GODEBUG": "x509ignoreCN=0"}},  # for auth/webhook-cn-escape-hatch-removed
)
