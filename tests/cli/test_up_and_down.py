"""What `up` and `down` refuse. The tests of the existing back end use both for real."""

import pytest

from kubematrix.backends import registry
from kubematrix.cli import main
from kubematrix.model.spec import Spec


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["up", "1.33,1.34"], "is not a Kubernetes version"),
        (["up", "1.34", "--nodes", "-1"], "Give a number from 0"),
        (["up", "1.34", "--k8s-backend", "existing"], "is up already"),
        (["down", "production"], "unknown cluster 'production'"),
        (["down", "a", "--all"], "not both"),
    ],
)
def test_bad_input(empty_cache, capsys, arguments, complaint):
    assert main(arguments) == 2
    assert complaint in capsys.readouterr().err


def test_down_ends_only_kept_clusters_and_never_guesses(empty_cache, capsys):
    running, *kept = claims = [registry.Claim(Spec(release="1.34.3")) for _ in range(3)]
    for claim in kept:
        claim.keep()
    assert main(["down"]) == main(["down", running.name]) == 2
    assert all(claim.folder.exists() for claim in claims)
    assert main(["down", "--all"]) == 0
    assert [claim.folder.exists() for claim in claims] == [True, False, False]
    assert main(["down"]) == 0
    assert "no cluster was left running" in capsys.readouterr().out
