"""Pods that take a variable from a file."""

import shlex


def reader_of(namespace, name, content):
    """A pod that prints KEY, from a file that its init container writes to a volume which only that one mounts."""
    source = {"fileKeyRef": {"volumeName": "a", "path": "env", "key": "KEY"}}
    env = {"env": [{"name": "FROM_FILE", "valueFrom": source}]}
    pod = namespace.pod(name, 'echo "$FROM_FILE"', container=env, volumes=[{"name": "a", "emptyDir": {}}])
    mount = {"name": "init", "volumeMounts": [{"name": "a", "mountPath": "/a"}]}
    writer = namespace.pod("init", f"echo {shlex.quote(content)} > /a/env", container=mount)
    pod["spec"]["initContainers"] = writer["spec"]["containers"]
    return pod
