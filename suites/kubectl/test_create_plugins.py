import pytest

from .files import script


@pytest.mark.behaviour("kubectl/create-plugins", default="1.29", needs="binaries", docs="https://kep.k8s.io/3638")
def test_create_plugins(cluster, observed, tmp_path):
    """`kubectl create THING` MUST run the plugin kubectl-create-THING, unless that subcommand is built in.

    At first, as in 1.29.4, the plugin is found only if no positional argument follows. That is not judged.
    """
    for name in ("thing", "create-thing", "create-configmap"):
        script(tmp_path / f"kubectl-{name}", f'echo plugin {name} "$@"')

    def kubectl(*words):
        return cluster.run("kubectl", *words, env={"PATH": str(tmp_path)})

    assert kubectl("thing", "--colour=a").stdout == "plugin thing --colour=a\n"
    assert "Usage:" in kubectl("create", "configmap", "--help").stdout
    output = kubectl("create", "thing", "--colour=a")
    if "unknown flag: --colour" in output.stderr:
        return observed.absent("`create` fails by itself")
    assert output.stdout == "plugin create-thing --colour=a\n", output
    return observed.present()
