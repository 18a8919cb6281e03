from hypothesis import given
from hypothesis import strategies as st

from kubematrix.model.behaviours import Behaviour
from kubematrix.model.results import Column
from kubematrix.model.spec import Setup, Spec
from kubematrix.plugin.dispatch import LOCAL, Dispatcher
from kubematrix.plugin.jobs import Job, share_clusters, spare_namespaces


def job(name, minor=34, seconds=1, alone=False, apart=False, **spec):
    release = f"1.{minor}.0"
    column = Column(version=release, requested=release, backend="native")
    spec = Spec(release=release, **spec)
    return Job(
        nodeid=name,
        behaviour=Behaviour(id=name),
        column=column,
        expected="present",
        spec=spec,
        alone=alone,
        apart=apart and not alone,
        seconds=seconds,
    )


def test_lone_tests_run_first_with_only_those_apart_beside_them_and_then_the_longest():
    jobs = [job("short"), job("lone", alone=True), job("long", seconds=5), job("apart", apart=True)]
    dispatcher = Dispatcher([*jobs, job("lone-2", alone=True)], 1, 1, False)
    dispatcher.to_start([LOCAL])[0].state = "ready"

    def take_all():
        return list(iter(lambda: dispatcher.next_job(LOCAL, 9), None))

    lone, apart = take_all()
    assert (lone.nodeid, apart.nodeid) == ("lone", "apart")
    dispatcher.finish(lone)
    (second,) = take_all()
    assert second.nodeid == "lone-2"
    dispatcher.finish(second)
    assert [each.nodeid for each in take_all()] == ["long", "short"]


def test_only_a_small_cluster_starts_while_a_large_one_runs_its_lone_tests():
    large = [job(f"{minor}-{n}", minor, 2) for minor in (33, 34) for n in range(40)]
    jobs = [job("lone", 33, alone=True), *large, job("small", 32), job("later", 31)]
    dispatcher = Dispatcher(jobs, 6, 2, False)
    first, small = dispatcher.to_start([LOCAL])
    assert (first.spec.release, small.spec.release) == ("1.33.0", "1.32.0")
    first.state = small.state = "ready"
    dispatcher.finish(dispatcher.next_job(LOCAL, 9))
    assert not dispatcher.to_start([LOCAL])


def test_short_tests_give_way_while_starts_take_the_cores():
    jobs = [
        job(f"{name}-{minor}", minor, seconds)
        for minor in (32, 33, 34)
        for name, seconds in (("long", 20), ("short", 1))
    ]
    dispatcher = Dispatcher(jobs, 3, 1, False)
    dispatcher.to_start([LOCAL])[0].state = "ready"
    (second,) = dispatcher.to_start([LOCAL])
    assert (dispatcher.next_job(LOCAL, 9).nodeid, dispatcher.next_job(LOCAL, 9)) == ("long-32", None)
    second.state = "ready"
    (last,) = dispatcher.to_start([LOCAL])
    assert (dispatcher.next_job(LOCAL, 9).nodeid, dispatcher.next_job(LOCAL, 9)) == ("long-33", None)
    last.state = "ready"
    assert [dispatcher.next_job(LOCAL, 9).nodeid for _ in range(2)] == ["long-34", "short-32"]


def test_the_last_idle_worker_is_kept_for_the_long_test_of_a_starting_cluster():
    dispatcher = Dispatcher([job("long", 33, 20), job("short", 34, 1)], 2, 2, False)
    dispatcher.to_start([LOCAL])[1].state = "ready"
    assert dispatcher.next_job(LOCAL, 1) is None
    assert dispatcher.next_job(LOCAL, 2).nodeid == "short"


def test_the_next_cluster_starts_only_when_the_tests_in_hand_run_low():
    dispatcher = Dispatcher([job(f"{minor}-{n}", minor) for minor in (33, 34) for n in range(40)], 6, 2, False)
    (first,) = dispatcher.to_start([LOCAL])
    first.state = "ready"
    for _ in range(9):
        assert not dispatcher.to_start([LOCAL])
        dispatcher.next_job(LOCAL, 9)
    assert len(dispatcher.to_start([LOCAL])) == 1


def test_no_namespace_is_left_on_a_cluster_with_a_users_test():
    users = job("own", 31)
    users.behaviour = Behaviour(id="own", test="test_own.py::test_it")
    jobs = [job("bundled"), users, job("beside-own", 31)]
    spare_namespaces(jobs)
    assert [each.nodeid for each in jobs if each.leaves_namespaces] == ["bundled"]


def test_a_test_that_needs_no_node_joins_an_equal_cluster_only():
    jobs = [
        job("api", nodes=0),
        job("node"),
        job("flags", nodes=0, setup=Setup(gates={"A": True})),
        job("old", 20, nodes=0),
    ]
    share_clusters(jobs)
    assert [each.spec.nodes for each in jobs] == [1, 1, 0, 0]


@given(
    st.lists(st.tuples(st.integers(30, 34), st.integers(1, 9), st.booleans(), st.booleans()), max_size=20),
    st.integers(1, 3),
    st.sampled_from([[LOCAL], ["a", "b"]]),
    st.randoms(use_true_random=False),
)
def test_in_any_order_of_events_each_job_runs_once_within_the_bounds(drawn, most, sites, random):
    jobs = [job(str(number), *fields) for number, fields in enumerate(drawn)]
    dispatcher = Dispatcher(jobs, most, 2, False)
    pending, ran, starts = [], [], []
    while dispatcher.has_waiting or dispatcher.has_clusters:
        pending += [lambda group=group: setattr(group, "state", "stopped") for group in dispatcher.to_stop()]
        for group in dispatcher.to_start(sites):
            starts.append(group.spec.key)
            pending.append(lambda group=group: setattr(group, "state", "ready"))
        for site in sites:
            while taken := dispatcher.next_job(site, random.randint(1, 3)):
                group = dispatcher.group_of(taken)
                assert (group.state, group.site) == ("ready", site)
                using = [other for other in group.running if not other.apart]
                assert len(using) == 1 or not any(other.alone for other in using)
                ran.append(taken.nodeid)
                pending.append(lambda taken=taken: dispatcher.finish(taken))
            live = [g for g in dispatcher.groups if g.site == site and g.state not in ("unstarted", "stopped")]
            assert len(live) <= most
        pending.pop(random.randrange(len(pending)))()
    assert sorted(ran) == sorted(each.nodeid for each in jobs)
    assert sorted(starts) == sorted({each.spec.key for each in jobs})
