import pytest

from kubematrix.testing import Flags

from ..tables import row


def removed(id, default, plugin, remedy):
    rule = Flags("kube-apiserver", ("enable-admission-plugins", "disable-admission-plugins"), f"(.*,)?{plugin}(,.*)?")
    must = f"The API server MUST refuse to start with the admission plugin {plugin}."
    return row(id, must, default, plugin, affects=rule, remedy=remedy, needs="binaries", apart=True)


ROWS = [
    removed("auth/security-context-deny-removed", "1.30", "SecurityContextDeny", "Use Pod Security admission."),
    removed(
        "cloud/pv-label-admission-removed", "1.31", "PersistentVolumeLabel", "Drop it. A webhook can label volumes."
    ),
]


@pytest.mark.parametrize("plugin", ROWS)
def test_admission_plugin_removed(cluster, observed, plugin):
    """An invented plugin in the same list ends the server, and shows that the list was read."""
    command = ["kube-apiserver", f"--enable-admission-plugins=NodeRestriction,{plugin},Invented"]
    doomed = ["--secure-port=0", "--advertise-address=192.0.2.1", "--service-cluster-ip-range=10.96.0.0/16"]
    output = cluster.run(*command, *doomed, "--cert-dir=.")
    said = (output.stdout + output.stderr).replace("\\", "")
    assert 'plugin "Invented" is unknown' in said and '"NodeRestriction" is unknown' not in said, output
    if f'plugin "{plugin}" is unknown' not in said:
        return observed.absent("only the invented plugin is unknown")
    observed.affected(command, control=["kube-apiserver", "--enable-admission-plugins=NodeRestriction"])
    return observed.present()
