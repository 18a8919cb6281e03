"""dockerd's proxy for a published port. It listens on the host's loopback, though dockerd has a network of its own."""

import argparse
import asyncio
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from kubematrix.backends.native.sandbox import linux

STATUS = 3
"""The descriptor on which dockerd waits for 0, or for 1 and a message."""


def listen_on_host(address, port):
    def listen():
        linux.enter(1, "net")
        return socket.create_server((address, port), backlog=1024)

    with ThreadPoolExecutor(1) as thread:  # only this thread leaves the engine's network
        return thread.submit(listen).result()


async def copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    with suppress(OSError):
        writer.write_eof()


async def serve(listener, target):
    async def carry(reader, writer):
        with suppress(OSError), closing(writer):
            replies, requests = await asyncio.open_connection(*target)
            with closing(requests):
                await asyncio.gather(copy(reader, requests), copy(replies, writer))

    await (await asyncio.start_server(carry, sock=listener)).serve_forever()


def main():
    parser = argparse.ArgumentParser()
    for name in ("-proto", "-host-ip", "-host-port", "-container-ip", "-container-port"):
        parser.add_argument(name)
    options, _ = parser.parse_known_args()
    with os.fdopen(STATUS, "w") as status:
        try:
            if (options.proto, options.host_ip) != ("tcp", "127.0.0.1"):
                raise OSError("this engine publishes TCP ports on 127.0.0.1 only")
            listener = listen_on_host(options.host_ip, int(options.host_port))
        except OSError as error:
            return status.write(f"1\n{error}")
        status.write("0\n")
    asyncio.run(serve(listener, (options.container_ip, int(options.container_port))))


with suppress(KeyboardInterrupt):
    main()
