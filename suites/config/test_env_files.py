import pytest


@pytest.mark.behaviour(
    "config/env-files",
    gate="EnvFiles",
    alpha="1.34",
    default="1.35",
    needs="node",
    breaking=True,
    remedy="Users of the alpha: put each value in the file in single quotes.",
    docs="https://kep.k8s.io/3721",
    seconds=6,
)
def test_env_files(namespace, observed):
    """A container MUST get a variable from a file that an init container wrote to a volume which it doesn't mount."""
    source = {"fileKeyRef": {"volumeName": "a", "path": "env", "key": "KEY"}}
    env = {"env": [{"name": "FROM_FILE", "valueFrom": source}]}
    subject = namespace.pod("a", 'echo "$FROM_FILE"', container=env, volumes=[{"name": "a", "emptyDir": {}}])
    mount = {"name": "init", "volumeMounts": [{"name": "a", "mountPath": "/a"}]}
    writer = namespace.pod("init", "printf \"OTHER='c'\\nKEY='a b'\\n\" > /a/env", container=mount)
    subject["spec"]["initContainers"] = writer["spec"]["containers"]
    reply = namespace.try_create(subject)
    if reply.refused("spec.containers[0].env[0].valueFrom", "must specify one of"):
        return observed.absent("the source is discarded")
    reply.require()
    assert namespace.output_of("a").strip() in ("a b", "'a b'")  # the alpha leaves the quotes in
    return observed.present()
