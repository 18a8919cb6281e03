"""A user's tests, with the habits of pytest and its best-known plugins. Each name ends in the cell it should get."""

import asyncio
import time
import unittest

import pytest
import pytest_asyncio
import shop

from kubematrix.testing import ClusterError

pytestmark = pytest.mark.behaviour(needs=[])
tries = []


def test_covered_pass(namespace):
    assert namespace.create(shop.settings("blue"))["data"] == {"colour": "blue"}


@pytest.mark.flaky(reruns=2)
def test_second_try_pass(namespace):
    namespace.create(shop.settings("blue"))
    tries.append(namespace.name)
    assert len(tries) > 1, "the first time"


@pytest.mark.flaky(reruns=1)
def test_every_try_fail(cluster):
    assert cluster.find("Namespace", "missing")


@pytest.mark.flaky(reruns=1)
def test_no_retry_not_run(cluster):
    cluster.require("windows")


@pytest.fixture
def unwritten():
    raise NotImplementedError


@pytest.mark.xfail(reason="not written yet")
def test_xfail_in_a_fixture_known(cluster, unwritten):
    pass


@pytest.mark.xfail(raises=NotImplementedError, strict=True)
def test_xfail_named_known(cluster):
    raise NotImplementedError


@pytest.mark.xfail(raises=NotImplementedError)
def test_xfail_other_exception_error(cluster):
    raise OSError


@pytest.mark.xfail
def test_xfail_broken_cluster_error(cluster):
    raise ClusterError("the API server is down")


@pytest.mark.xfail(strict=True)
def test_xfail_strictly_passing_fail(cluster):
    pass


@pytest.mark.timeout(0.5, func_only=True)
def test_timeout_error(cluster):
    time.sleep(600)


@pytest_asyncio.fixture
async def name(namespace):
    yield await asyncio.to_thread(lambda: namespace.name)


@pytest.mark.asyncio
@pytest.mark.parametrize("kind", ["Namespace"])
async def test_async_pass(cluster, name, kind):
    assert await asyncio.to_thread(cluster.get, kind, name)


def test_breakpoint_pass(cluster):
    answer = 6
    breakpoint()
    assert answer


class TestAccounts(unittest.TestCase):
    @pytest.fixture(autouse=True)
    def _use(self, namespace):
        self.namespace = namespace

    def setUp(self):
        self.account = self.namespace.get("ServiceAccount", "default")

    def test_account_pass(self):
        self.assertEqual(self.account["metadata"]["name"], "default")

    def test_account_fail(self):
        self.assertEqual(self.account["metadata"]["name"], "other")

    def test_subtest_fail(self):
        for name in ("missing", "default"):
            with self.subTest(name):
                self.assertTrue(self.namespace.find("ServiceAccount", name))

    @unittest.expectedFailure
    def test_expected_known(self):
        raise NotImplementedError

    @unittest.skip("later")
    def test_skipped_not_run(self):
        pass
