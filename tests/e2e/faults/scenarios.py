"""The faults. Each takes a folder, a random generator and a back end, and returns the run's status and outcomes."""

import copy
import os
import shutil
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from signal import SIGINT, SIGKILL, SIGSTOP, SIGTERM

import psutil

from kubematrix import backends
from kubematrix.binaries import cache
from kubematrix.binaries.releases import PARTS, Releases
from kubematrix.files import cache_folder
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version
from tests.e2e.faults.commands import EARLIER, AssessTrial, CheckTrial, LiveAssessTrial, UpgradeTrial
from tests.e2e.faults.trial import RELEASE, Trial
from tests.support import host
from tests.support.mirror import Mirror


@contextmanager
def trial_in(folder, backend, kind=Trial, **options):
    trial = kind(folder, backend, **options)
    try:
        yield trial
    except BaseException:
        trial.abort()
        raise


def moment(trial, random, phases):
    phase = random.choice(list(phases or trial.PHASES))
    return trial.reach(phase, random.uniform(0, trial.PHASES[phase]))


def signalled(numbers, folder, random, backend, phases=(), kind=Trial):
    with trial_in(folder, backend, kind) as trial:
        trial.start(workers=random.choice([0, 3]))
        if moment(trial, random, phases):
            send_signals(trial, numbers, random)
        outcome = trial.judge(killed=SIGKILL in numbers)
        trial.assert_no_leak(killed=SIGKILL in numbers)
        return outcome


def send_signals(trial, numbers, random):
    for number in numbers:
        with suppress(ProcessLookupError):
            # A terminal sends Ctrl-C to the whole process group.
            (os.killpg if number == SIGINT else os.kill)(trial.process.pid, number)
        time.sleep(random.uniform(0, 0.3))


def worker_killed(folder, random, backend, phases=("start", "tests")):
    with trial_in(folder, backend) as trial:
        trial.start()
        if moment(trial, random, phases) and (workers := trial.workers()):
            with suppress(psutil.Error):
                random.choice(workers).kill()
        status, outcomes = trial.judge()
        assert len(outcomes) == 3 and outcomes.count("error") <= 1, trial.log.read_text()
        trial.assert_no_leak()
        return status, outcomes


def component_hit(program, number, folder, random, backend, phases=(), kind=Trial):
    with trial_in(folder, backend, kind) as trial:
        trial.start()
        moment(trial, random, phases or trial.BUSY)
        if trial.wait_until(f"{program} to run", lambda: find_component(trial, program)):
            with suppress(psutil.Error, AttributeError):
                find_component(trial, program).send_signal(number)
        outcome = trial.judge()
        trial.assert_no_leak()
        return outcome


def find_component(trial, program):
    if trial.backend == "native":
        return host.component(trial.cache, program)
    for process in psutil.process_iter():  # a kind node's processes carry its host name
        with suppress(psutil.Error, OSError, IndexError):
            if Path(process.cmdline()[0]).name == program:
                machine = Path(f"/proc/{process.pid}/root/etc/hostname").read_text()
                if machine.startswith(tuple(trial.cluster_names)):
                    return process
    return None


@contextmanager
def small_disk(path, size):
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size},mode=700", "small", path], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)


def disk_full(folder, random, backend):
    """The report's disk, or the one with the cluster's own files, is too small."""
    with trial_in(folder, backend) as trial:
        small = random.choice([folder / "reports", trial.cache / "clusters"])
        with small_disk(small, f"{random.choice([16, 64, 128, 192])}k"):
            trial.start()
            outcome = trial.judge(disk_full=True)
            assert not list(trial.cache.glob("clusters/*"))
        trial.assert_no_leak()
        return outcome


def disk_fills(place, folder, random, backend, phases=(), kind=Trial):
    """Another program takes all the room on the disk of `place`."""
    with trial_in(folder, backend, kind) as trial:
        with small_disk(folder / place, "400m"):
            trial.start()
            moment(trial, random, phases or trial.BUSY)
            with (folder / place / "filler").open("wb", buffering=0) as filler, suppress(OSError):
                while filler.write(bytes(1 << 20)):
                    pass
            outcome = trial.judge(disk_full=True)
            (folder / place / "filler").unlink()
            assert not list(trial.cache.glob("clusters/*"))
        trial.assert_no_leak()
        return outcome


def own_cluster_hit(program, number, folder, random, backend):
    """The fault is in the cluster that `assess existing` reads."""
    cluster = backends.named("native").start(Spec(release=EARLIER, nodes=0, controllers=False))
    try:
        with trial_in(folder, backend, LiveAssessTrial) as trial:
            trial.env["KUBECONFIG"] = cluster.access.kubeconfig
            trial.start()
            trial.reach("start", random.uniform(0, 0.5))  # it reads the cluster while its own server starts
            os.kill(cluster.pids()[program], number)
            outcome = trial.judge()
            trial.assert_no_leak()
            return outcome
    finally:
        cluster.stop()


@contextmanager
def cold_trial(folder, backend):
    """A trial whose cache has everything but the control plane, which a local mirror serves."""
    releases = Releases()
    programs = {name: releases.program(Version.parse(RELEASE), name).read_bytes() for name in PARTS["server"]}
    with trial_in(folder, backend, shared=()) as trial, Mirror() as mirror:
        for name in cache.names():
            if name == f"kubernetes-node-{RELEASE}" or name.startswith(_TOOLS):
                link = os.link if trial.cache.stat().st_dev == cache_folder().stat().st_dev else shutil.copy2
                shutil.copytree(cache_folder("programs") / name, trial.cache / "programs" / name, True, None, link)
        mirror.publish(RELEASE, programs)
        trial.env |= {"KUBEMATRIX_MIRROR": mirror.url, "KUBEMATRIX_CONDA_CHANNEL": "none"}
        try:
            yield trial, mirror
        finally:
            shutil.rmtree(trial.cache / "programs")


_TOOLS = ("etcd", "containerd", "runc", "cni-plugins", "coredns", "iptables", "busybox", "workload-image")


def bad_download(folder, random, backend):
    with cold_trial(folder, backend) as (trial, mirror):
        lasting = random.random() < 0.4
        mirror.faults = [random.choice(["cut", "corrupt", 500, 503]) for _ in range(20 if lasting else 2)] + ["slow"]
        trial.start()
        status, outcomes = trial.judge()
        assert (status != 0) == lasting, trial.log.read_text()
        assert (trial.cache / f"programs/kubernetes-server-{RELEASE}").exists() != lasting
        trial.assert_no_leak()
        return status, outcomes


def interrupted_download(folder, random, backend):
    with cold_trial(folder, backend) as (trial, mirror):
        mirror.faults = ["slow"] * 3
        number = random.choice([SIGINT, SIGTERM, SIGKILL])
        trial.start()
        trial.wait_until("the download", lambda: mirror.downloads("kube-apiserver"))
        trial.reach("launch", random.uniform(0, 3))
        send_signals(trial, [number], random)
        outcome = trial.judge(killed=number == SIGKILL)
        trial.assert_no_leak(killed=number == SIGKILL)
        assert not list(trial.cache.glob("programs/.*.partial"))
        return outcome


def damaged_cache(folder, random, backend):
    with cold_trial(folder, backend) as (trial, mirror):
        fetch = f"from {Releases.__module__} import *; Releases().program(Version.parse({RELEASE!r}), 'kube-apiserver')"
        subprocess.run(["python", "-c", fetch], env=os.environ | trial.env, capture_output=True, check=True)
        entry = trial.cache / f"programs/kubernetes-server-{RELEASE}"
        victim = entry / random.choice([".manifest.json", *(f"bin/{name}" for name in PARTS["server"])])
        with victim.open("r+b") as file:
            random.choice([lambda: file.truncate(100), lambda: file.write(b"damage"), victim.unlink])()
        trial.start()
        status, outcomes = trial.judge()
        assert status == 0 and mirror.downloads("kube-apiserver") == 2, trial.log.read_text()
        trial.assert_no_leak()
        return status, outcomes


def four_cold_runs(folder, random, backend):
    with cold_trial(folder, backend) as (trial, mirror):
        runs = [copy.copy(trial) for _ in range(4)]
        for number, each in enumerate(runs):
            each.start(workers=0, report=folder / f"report-{number}")
        outcomes = [each.judge() for each in runs]
        assert [status for status, _ in outcomes] == [0] * 4, [each.log.read_text() for each in runs]
        assert mirror.downloads("kube-apiserver") == 1
        trial.assert_no_leak()
        return outcomes[0]


def _signals(kind):
    numbers = {"SIGINT": [SIGINT], "SIGINT twice": [SIGINT, SIGINT], "SIGTERM": [SIGTERM], "SIGKILL": [SIGKILL]}
    return {name: partial(signalled, sent, kind=kind) for name, sent in numbers.items()}


def _hits(kind, *programs):
    return {
        f"{program} {how}": partial(component_hit, program, number, kind=kind)
        for program in ("etcd", "kube-apiserver", *programs)
        for how, number in (("killed", SIGKILL), ("frozen", SIGSTOP))
    }


def _of_a_command(kind, *programs):
    disks = {"the report's disk fills": "reports", "the cluster's disk fills": "cache/clusters"}
    filled = {name: partial(disk_fills, place, kind=kind) for name, place in disks.items()}
    return _signals(kind) | _hits(kind, *programs) | filled


ON_ANY_BACKEND = _signals(Trial) | {"worker killed": worker_killed} | _hits(Trial, "kubelet")
ON_NATIVE = ON_ANY_BACKEND | {
    "disk full": disk_full,
    "bad download": bad_download,
    "interrupted download": interrupted_download,
    "damaged cache": damaged_cache,
    "four cold runs": four_cold_runs,
}
OF_COMMANDS = {
    "assess": _of_a_command(AssessTrial)
    | {f"your own {program} killed": partial(own_cluster_hit, program, SIGKILL) for program in ("etcd", "apiserver")},
    "check": _of_a_command(CheckTrial),
    "upgrade": _of_a_command(UpgradeTrial, "kubelet"),
}
"""On the native back end."""
