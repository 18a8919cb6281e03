"""A local server with the layout of the official Kubernetes downloads, which can be made to misbehave."""

import hashlib
import io
import json
import tarfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kubematrix.binaries import host
from kubematrix.binaries.releases import PARTS

PROGRAMS = [program for programs in PARTS.values() for program in programs]


class Mirror:
    def __init__(self):
        self.files = {}
        self.requests = []
        self.faults = []
        """What happens to the next downloads of programs: "cut", "corrupt", "slow", "silent" or a status."""
        self.retry_after = None
        """Sent with a status."""
        mirror = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(OSError):
                    mirror._answer(self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def publish(self, release, programs=None):
        """Publishes releases oldest first. Without `programs`, each is a script that prints its version."""
        script = f"#!/bin/sh\necho Kubernetes v{release}\n".encode()
        for name, content in (programs or dict.fromkeys(PROGRAMS, script)).items():
            path = f"/release/v{release}/bin/linux/{host.go_arch()}/{name}"
            self.files |= {path: content, f"{path}.sha256": hashlib.sha256(content).hexdigest().encode()}
        for pointer in ("stable", f"stable-{release.rpartition('.')[0]}"):
            self.files[f"/release/{pointer}.txt"] = f"v{release}".encode()

    def publish_on_conda(self, name, version, build):
        """A channel with one package, whose bin/NAME holds the version. Returns its address."""
        buffer, subdir = io.BytesIO(), host.conda_subdir("linux")
        with tarfile.open(fileobj=buffer, mode="w:bz2") as tar:
            member = tarfile.TarInfo(f"bin/{name}")
            member.size = len(version)
            tar.addfile(member, io.BytesIO(version.encode()))
        archive, content = f"{name}-{version}-{build}.tar.bz2", buffer.getvalue()
        record = {"name": name, "version": version, "build": build, "build_number": 0, "subdir": subdir}
        record |= {"sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}
        self.files[f"/channel/{subdir}/{archive}"] = content
        self.files[f"/channel/{subdir}/repodata.json"] = json.dumps({"packages": {archive: record}}).encode()
        return f"{self.url}/channel"

    def downloads(self, program):
        return sum(path.endswith(f"/{program}") for path in self.requests)

    def _answer(self, handler):
        self.requests.append(handler.path)
        content = self.files.get(handler.path)
        is_program = handler.path.rpartition("/")[2] in PROGRAMS or handler.path.endswith(".tar.bz2")
        fault = self.faults.pop(0) if self.faults and is_program else None
        if content is None or isinstance(fault, int):
            handler.send_response(fault or 404)
            if self.retry_after:
                handler.send_header("Retry-After", self.retry_after)
            handler.send_header("Content-Length", "0")
            return handler.end_headers()
        handler.send_response(200)
        handler.send_header("Content-Length", str(len(content)))
        handler.end_headers()
        half = len(content) // 2
        handler.wfile.write(content[:half])
        if fault in ("slow", "silent"):
            time.sleep(2)
        if fault not in ("cut", "silent"):
            handler.wfile.write(bytes(len(content) - half) if fault == "corrupt" else content[half:])
