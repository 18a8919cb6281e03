"""scripts/dev/with-engine: starts the engine's keeper, runs the command, and waits until the keeper has tidied up."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from kubematrix.backends.native.sandbox import linux
from kubematrix.binaries import cache, debian, tools
from kubematrix.files import is_root
from kubematrix.model.errors import InputError, KubematrixError, Unavailable

PROGRAMS = ("dockerd", "docker")


def docker_folder():
    def fill(folder):
        (folder / "bin").mkdir()
        with tempfile.TemporaryDirectory(dir=folder) as unpacked:
            if debian.mirror():
                debian.unpack(["docker.io", "docker-cli"], Path(unpacked), dependencies=False)
            for program in PROGRAMS:
                found = shutil.which(program, path=f"{unpacked}/usr/sbin:{unpacked}/usr/bin:{tools.SYSTEM_PATH}")
                if not found:
                    raise Unavailable(f"this is not a Debian host, and {program} is not installed. Install Docker.")
                shutil.copy(found, folder / "bin")

    return cache.entry("docker", fill) / "bin"


def main(command):
    if not command or command[0] in ("-h", "--help"):
        raise InputError("name a command, as in: scripts/dev/with-engine kubematrix build-image 1.34")
    if sys.platform != "linux" or not is_root():
        raise Unavailable("a private engine needs root on Linux. Run the command itself, with your own engine.")
    if not shutil.which(command[0]) and command[0] not in PROGRAMS:
        raise InputError(f"{command[0]} is not a program. Check its name.")
    folders = [docker_folder(), tools.containerd(), tools.runc().parent, tools.network_tools()]
    busybox = tools.busybox()
    run = Path(tempfile.mkdtemp(prefix="kubematrix-engine-"))
    (run / "bin").mkdir()
    (run / "bin/docker").symlink_to(folders[0] / "docker")
    env = {name: value for name, value in os.environ.items() if not name.startswith("DOCKER_")} | {
        "DOCKER_HOST": f"unix://{run}/docker.sock",
        "DOCKER_CONFIG": str(run / "client"),
        "KIND_EXPERIMENTAL_PROVIDER": "docker",
        "PATH": f"{run}/bin:{os.environ['PATH']}",
    }
    keeper = [sys.executable, Path(__file__).with_name("keeper.py"), run, busybox, *folders]
    # The keeper tidies up when its input closes, so it does even if this process is killed.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(keeper, env=env, start_new_session=True, **pipes) as engine:
        if not engine.stdout.readline():
            return 2
        with subprocess.Popen(command, env=env, preexec_fn=linux.die_with_parent) as process:
            signal.signal(signal.SIGTERM, lambda *_: process.terminate())
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # a terminal sends it to the command too
    return (128 - process.returncode if process.returncode < 0 else process.returncode) or engine.returncode


try:
    sys.exit(main(sys.argv[1:]))
except KubematrixError as error:
    print(f"with-engine: {error}", file=sys.stderr)
    sys.exit(2)
except KeyboardInterrupt:
    sys.exit(130)
