import re

import pytest

from .files import script


@pytest.mark.behaviour("kubectl/create-plugins", default="1.29", needs="binaries", docs="https://kep.k8s.io/3638")
def test_create_plugins(cluster, observed, tmp_path):
    """`kubectl create THING` MUST run the plugin kubectl-create-THING, unless that subcommand is built in."""
    for name in ("thing", "create-thing", "create-configmap"):
        script(tmp_path / f"kubectl-{name}", f'echo plugin {name} "$@"')

    def kubectl(*words):
        return cluster.run("kubectl", *words, env={"PATH": str(tmp_path)})

    assert kubectl("thing", "a").stdout == "plugin thing a\n"
    assert "Usage:" in kubectl("create", "configmap", "--help").stdout
    output = kubectl("create", "thing", "a")
    if not output.ok and re.search("must specify one of -f and -k|Unexpected args", output.stderr):
        return observed.absent("`create` fails by itself")
    assert output.stdout == "plugin create-thing a\n", output
    return observed.present()
