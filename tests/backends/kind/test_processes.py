import pytest

from kubematrix.backends.kind import processes

AT_START = "1 (systemd) S 0\n90 (etcd) S 1\n758 (kubelet) R 1\n1200 (kubelet) R 758\n1300 (a (b) c) S 1\n"


@pytest.mark.parametrize(
    ("now", "troubles"),
    [
        ("90 (etcd) R 1\n758 (kubelet) S 1\n", []),
        ("90 (etcd) S 1\n1964 (kubelet) S 1\n", ["kubelet has died"]),
        ("90 (etcd) T 1\n758 (kubelet) S 1\n", ["etcd is frozen"]),
        ("90 (sh) S 1\n758 (kubelet) S 1\n", ["etcd has died"]),
    ],
)
def test_a_component_that_was_restarted_or_frozen_is_named(now, troubles):
    assert processes.troubles(processes.components(AT_START), now) == troubles
