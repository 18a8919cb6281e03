import pytest

from kubematrix.catalogue.marker import declaration
from kubematrix.model.results import Column
from kubematrix.model.spec import Setup
from kubematrix.plugin.jobs import make_job
from suites.config import test_immutable_configmap as row


@pytest.mark.parametrize(
    ("backend", "bundled", "gets_it"),
    [
        ("native", False, True),
        ("kind", False, True),
        ("existing", False, False),
        ("native", True, False),
        ("kind", True, False),
    ],
)
def test_only_the_clusters_that_we_start_for_users_tests_get_a_default_class(backend, bundled, gets_it):
    (test,) = (thing for name, thing in vars(row).items() if name.startswith("test_"))
    declared = declaration(test.pytestmark[0], test, "test", bundled)
    job = make_job("test", declared, Column(version="1.34.3", requested="1.34", backend=backend), Setup(), {})
    assert job.spec.default_storage == gets_it
