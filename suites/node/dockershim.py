"""Whether a release's kubelet has Docker support built in."""

FLAGS = ("--docker-endpoint", "--network-plugin")


def accepted_flags(cluster):
    """Those of dockershim's flags that the kubelet parses. With --version it does nothing else."""
    accepted = []
    for flag in FLAGS:
        output = cluster.run("kubelet", f"{flag}=x", "--version")
        if output.status == 0:
            accepted.append(flag)
        else:
            assert f"unknown flag: {flag}" in output.stdout + output.stderr
    return accepted
