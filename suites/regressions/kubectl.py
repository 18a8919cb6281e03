"""The release's own kubectl, against the release's own API server."""

import json


def kubectl(cluster, namespace, *arguments, **options):
    """Any exit status is returned, but a Go panic fails the test."""
    output = cluster.run("kubectl", *arguments, f"--namespace={namespace.name}", **options)
    panics = [line for line in output.stderr.splitlines() if line.startswith("panic: ")]
    assert not panics, f"kubectl crashed with {panics[0]}"
    return output


def succeeded(output):
    """What the command printed."""
    assert output.ok, f"kubectl ended with status {output.status}: {output.stderr}"
    return output.stdout


def client_dry_run(cluster, namespace, *arguments):
    """The object that the command would send."""
    output = kubectl(cluster, namespace, *arguments, "--output=json", "--dry-run=client")
    if 'invalid argument "client"' in output.stderr:  # the flag was once a switch
        output = kubectl(cluster, namespace, *arguments, "--output=json", "--dry-run")
    return json.loads(succeeded(output))
