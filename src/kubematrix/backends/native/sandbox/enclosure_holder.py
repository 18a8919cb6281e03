"""Holds a network namespace that has only a loopback, and hands out sockets in it over its standard input."""

import ctypes
import fcntl
import os
import socket
import struct
from pathlib import Path

_NEW_NET, _NEW_USER, _SET_FLAGS, _UP = 0x40000000, 0x10000000, 0x8914, 1


def hold(channel: socket.socket) -> None:
    user, group = os.geteuid(), os.getegid()
    if ctypes.CDLL(None).unshare(_NEW_NET | (_NEW_USER if user else 0)):
        return
    if user:
        for name, text in {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}.items():
            Path("/proc/self", name).write_text(text)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    channel.sendall(b".")
    while kind := channel.recv(1):
        with socket.socket(socket.AF_INET, kind[0]) as made:
            socket.send_fds(channel, [b"."], [made.fileno()])


if __name__ == "__main__":
    hold(socket.socket(fileno=0))
