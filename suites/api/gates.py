"""What the release's API server says to a feature gate."""

import re


def gate_command(setting):
    return ["kube-apiserver", f"--feature-gates={setting}"]


def try_gate(cluster, setting):
    """For a setting such as "Name=false": "accepted", "locked" or "unknown"."""
    # The port is invalid, so it ends after it has read the gates, before it opens or writes anything.
    # Without an address to advertise, it ends earlier still on a machine that has no default route.
    flags = ["--secure-port=-1", "--cert-dir=/dev/null", "--advertise-address=127.0.0.1"]
    output = cluster.run(*gate_command(setting), *flags)
    said, gate = output.stdout + output.stderr, setting.partition("=")[0]
    if re.search(rf"cannot set feature gate {gate} to \w+, feature is locked", said):
        return "locked"
    if f"unrecognized feature gate: {gate}" in said:
        return "unknown"
    assert re.search(r"--secure-port -1|self-signed certificates", said), said
    return "accepted"
