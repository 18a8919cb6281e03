import pytest

from ..tables import NEVER_SEEN
from .files import home_with_kuberc


@pytest.mark.behaviour(
    "kubectl/kuberc-v1",
    default="1.38",
    needs="binaries",
    breaking=True,
    remedy="Rename credentialPluginAllowlist[].name to command when you move a kuberc to v1.",
    docs="https://kep.k8s.io/3104",
    unverified=NEVER_SEEN,
)
def test_kuberc_v1(cluster, namespace, observed, tmp_path):
    """kubectl MUST take an alias from a kuberc of the version v1."""
    namespace.create("configmap.yaml", name="a", data={"colour": "green"})
    aliases = namespace.render("kuberc.yaml")["aliases"]

    def has_alias(version):
        env = home_with_kuberc(tmp_path, version, aliases=aliases)
        output = cluster.run("kubectl", "colour", "a", f"--namespace={namespace.name}", env=env)
        is_refused = (
            'unknown command "colour"' in output.stderr or f'version "kubectl.config.k8s.io/{version}"' in output.stderr
        )
        assert output.stdout == "green" or is_refused, output
        return output.stdout == "green"

    if not has_alias("v1"):
        return observed.absent("only v1beta1 is read" if has_alias("v1beta1") else "no kuberc is read")
    return observed.present()
