import pytest

NAME = "1" + "".join(map(chr, range(32, 127))).replace("=", "")
FIELD = "spec.containers[0].env[0].name"


@pytest.mark.behaviour(
    "workloads/relaxed-env-names",
    gate="RelaxedEnvironmentVariableValidation",
    alpha="1.30",
    default="1.32",
    stable="1.34",
    needs=["node"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/tasks/inject-data-application/define-environment-variable-container/",
        "https://kep.k8s.io/4369",
    ],
    seconds=3,
)
def test_relaxed_env_names(namespace, observed):
    """An environment variable's name MUST be free to hold any printable ASCII but "=", and reach the container.

    Some vendors list it under 1.34, where it became stable. It has been on by default since 1.32.
    """

    def pod(variable):
        # No shell, which could hide such a name.
        return namespace.pod("env", container={"command": ["env"], "env": [{"name": variable, "value": "seen"}]})

    with_equals = namespace.try_create(pod("a=b"), dry_run=True)
    assert with_equals.refused(FIELD), with_equals
    reply = namespace.try_create(pod(NAME))
    if reply.refused(FIELD):
        namespace.try_create(pod("PLAIN"), dry_run=True).require()
        return observed.absent("the name was refused, though a plain one is accepted")

    reply.require()
    assert f"{NAME}=seen" in namespace.output_of("env").splitlines()
    return observed.present()
