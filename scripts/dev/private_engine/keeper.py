"""Holds dockerd in namespaces and cgroups of its own, until standard input closes. Then it removes every trace."""

import itertools
import os
import shlex
import shutil
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kubematrix.backends import registry
from kubematrix.backends.native.sandbox import cgroups, linux
from kubematrix.binaries import tools
from kubematrix.client.waiting import WaitExpired, poll
from kubematrix.files import cache_folder, data_file

RUN, BUSYBOX, *PROGRAM_FOLDERS = map(Path, sys.argv[1:])
# On a hybrid host, systemd in a node also uses this hierarchy. Nodes that shared its root would disturb each other.
UNIFIED = [path for path in [cgroups.ROOT / "unified"] if (path / "cgroup.procs").exists()]
CGROUPS = [*cgroups.folders_for(RUN.name), *(path / RUN.name for path in UNIFIED)]
CONTAINERD_CONFIG = """version = 2
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt", "io.containerd.nri.v1.nri"]
"""


def free_data_root():
    """An engine needs its data root to itself, so one that runs beside another takes the next."""
    for number in itertools.count():
        folder = cache_folder("engine", str(number))
        lock = FileLock(folder / "lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            continue
        return folder / "data", lock


def fork(work, data):
    if pid := os.fork():
        return pid
    try:
        work(data)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def make_pid_namespace(data):
    log = os.open(RUN / "log", os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(log, stream)
    linux.die_with_parent()
    for folder in CGROUPS:
        cgroups.create(folder)
        cgroups.create(folder / "system")
    cgroups.become_root_of([folder / "engine" for folder in CGROUPS])
    linux.unshare("pid")
    os.waitpid(fork(be_pid_1, data), 0)


def be_pid_1(data):
    """It stays in the host's network, which is how publish.py gets there."""
    linux.die_with_parent()
    linux.unshare("mnt", "ipc", "uts")
    linux.mount("", "/", flags=linux.RECURSIVE | linux.PRIVATE)
    linux.mount("proc", "/proc", "proc")
    daemon = fork(run_daemons, data)
    while os.wait()[0] != daemon:
        pass


def run_daemons(data):
    linux.unshare("net")
    cgroups.mount_own_view()
    for path in UNIFIED:
        path.mkdir()
        linux.mount("cgroup2", str(path), "cgroup2")
    linux.mount("engine", "/run", "tmpfs", options="mode=755")
    Path(tools.RUNC_PREFIX).symlink_to(tools.runc().parents[1])
    env = {"PATH": ":".join([*map(str, PROGRAM_FOLDERS), tools.SYSTEM_PATH])}
    subprocess.run([BUSYBOX, "ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["sh", data_file("kind-node/private-sysctls")], env=env, check=True)  # dockerd raises two of them
    if not Path("/lib/modules").exists():  # kind mounts it into every node, and Docker would make it on the host
        Path("/run/lib/modules").mkdir(parents=True)
        linux.mount("overlay", "/lib", "overlay", options="lowerdir=/run/lib:/lib")
    Path("/run/containerd.toml").write_text(CONTAINERD_CONFIG)
    Path("/run/docker.json").write_text("{}")
    publish = Path("/run/publish")
    publish.write_text(
        f'#!/bin/sh\nexec {shlex.join([sys.executable, "-I", str(Path(__file__).with_name("publish.py"))])} "$@"\n'
    )
    publish.chmod(0o755)
    subprocess.Popen(["containerd", "--config=/run/containerd.toml", f"--root={data}/containerd"], env=env)
    poll("containerd's socket", Path("/run/containerd/containerd.sock").exists, seconds=120)
    flags = {
        "config-file": "/run/docker.json",
        "host": os.environ["DOCKER_HOST"],
        "group": "root",
        "data-root": data / "docker",
        "containerd": "/run/containerd/containerd.sock",
        "exec-opt": "native.cgroupdriver=cgroupfs",
        "userland-proxy-path": publish,
    }
    os.execvpe("dockerd", ["dockerd", *(f"--{name}={value}" for name, value in flags.items())], env)


def docker(*arguments):
    return subprocess.run(["docker", *arguments], capture_output=True, text=True, timeout=120)


def remove_containers():
    if containers := docker("ps", "--all", "--quiet").stdout.split():
        docker("rm", "--force", "--volumes", *containers)
    docker("volume", "prune", "--force")


def forget_clusters():
    for entry in registry.entries():
        if entry.access and os.environ["DOCKER_HOST"] in entry.access.details.values():
            registry.forget(entry.folder)


def serve(engine):
    def ended():
        return os.waitid(os.P_PID, engine, os.WEXITED | os.WNOHANG | os.WNOWAIT)

    with suppress(WaitExpired):
        poll("dockerd", lambda: ended() or docker("version").returncode == 0, seconds=180)
    if docker("version").returncode:
        sys.exit(f"with-engine: dockerd did not start:\n{(RUN / 'log').read_text(errors='replace')[-3000:]}")
    remove_containers()  # those of an engine that ended with its machine
    with suppress(BrokenPipeError):
        os.write(1, b"ready\n")
    sys.stdin.read()
    remove_containers()


def main():
    (RUN / "log").touch()
    data, lock = free_data_root()
    engine = fork(make_pid_namespace, data)
    try:
        serve(engine)
    finally:
        os.kill(engine, signal.SIGKILL)  # PID 1 dies with it, and the kernel ends all else in its namespace
        os.waitpid(engine, 0)
        forget_clusters()
        cgroups.remove(CGROUPS, seconds=60)
        shutil.rmtree(RUN)
        lock.release()


main()
