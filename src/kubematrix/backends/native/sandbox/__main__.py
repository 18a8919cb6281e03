"""The guard: starts the supervisor, waits for its end, and removes what the kernel would not."""

import json
import os
import resource
import shutil
import signal
import socket
import sys
from pathlib import Path
from typing import Any, NoReturn

from . import cgroups, linux, machines, relay
from .supervisor import Supervisor


def guard(settings: dict[str, Any]) -> None:
    folders = [Path(folder) for folder in settings["cgroups"]]
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 1 << 20), most_files))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    control = socket.socket(fileno=settings["control"])
    if settings["isolated"]:
        linux.unshare("net", "pid")
    if not (supervisor := os.fork()):
        supervise(settings, control, folders)
    control.close()
    for ending in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(ending, lambda *_: os.kill(supervisor, signal.SIGKILL))
    if settings["isolated"]:
        linux.enter("self", "pid")  # a process can't start threads while its children go to another namespace
        relay.serve(socket.socket(fileno=settings["listener"]), settings["port"])
    _, status = os.waitpid(supervisor, 0)
    cgroups.remove(folders)
    if status == 0:  # otherwise the owner still wants the logs
        shutil.rmtree(settings["folder"], ignore_errors=True)


def supervise(settings: dict[str, Any], control: socket.socket, folders: list[Path]) -> NoReturn:
    try:
        linux.die_with_parent()
        os.close(settings["listener"])
        if settings["isolated"]:
            for folder in folders:
                cgroups.create(folder)
                cgroups.create(folder / "system")
            cgroups.join([folder / "system" for folder in folders])
            machines.set_up_control_plane(settings["busybox"], settings["address"], settings["visible"])
        Supervisor(settings).serve(control)
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(1)


guard(json.loads(sys.argv[1]))
