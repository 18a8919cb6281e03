import pytest

from .env_files import reader_of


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
    reply = namespace.try_create(reader_of(namespace, "a", "OTHER='c'\nKEY='a b'"))
    if reply.refused("spec.containers[0].env[0].valueFrom", "must specify one of"):
        return observed.absent("the source is discarded")
    reply.require()
    assert namespace.output_of("a").strip() in ("a b", "'a b'")  # the alpha leaves the quotes in
    return observed.present()
