"""qemu, a kernel and systemd, from Debian's packages into the cache."""

import lzma
import shutil
import subprocess
import tempfile
from pathlib import Path

from kubematrix.binaries import cache, debian, tools

BOOT_MODULES = ("virtio_pci", "9pnet_virtio", "9p", "overlay")
KEPT_MODULES = ("arch", "crypto", "lib", "net", "fs/9p", "fs/netfs", "fs/overlayfs", "drivers/virtio")
KEPT_DRIVERS = ("veth", "dummy")


def qemu():
    """The start of its command line."""
    root = cache.entry("vm-qemu", lambda folder: debian.unpack(["qemu-system-x86"], folder, dependencies=True))
    firmware = [word for name in ("qemu", "seabios") for word in ("-L", root / "usr/share" / name)]
    return [*_on_own_libraries(root, "usr/bin/qemu-system-x86_64"), *firmware]


def kernel():
    """A folder with vmlinuz, lib/modules, and in boot-modules those that mount the root, in their order."""
    return cache.entry("vm-kernel", _fill_kernel)


def systemd():
    """A tree to lay over the host's root, with the libraries that systemd needs."""
    return cache.entry("vm-systemd", lambda folder: debian.unpack(["systemd"], folder, dependencies=True))


def write_initramfs(path, files):
    """`files` are the contents by name. The only folder is modules."""
    with tempfile.TemporaryDirectory() as name:
        Path(name, "modules").mkdir()
        for file, content in files.items():
            Path(name, file).write_bytes(content)
            Path(name, file).chmod(0o755)
        listing = "\n".join(["modules", *files]).encode()
        command = [tools.busybox(), "cpio", "-o", "-H", "newc"]
        path.write_bytes(subprocess.run(command, input=listing, cwd=name, capture_output=True, check=True).stdout)


def _fill_kernel(folder):
    with tempfile.TemporaryDirectory(dir=folder) as name:
        root = Path(name)
        debian.unpack(["linux-image-amd64"], root, dependencies=True)
        next(root.glob("boot/vmlinuz-*")).rename(folder / "vmlinuz")
        (source,) = root.glob("usr/lib/modules/*")
        target = folder / "lib/modules" / source.name
        patterns = [f"kernel/{part}/**/*.ko.xz" for part in KEPT_MODULES]
        patterns += [f"kernel/drivers/net/{driver}.ko.xz" for driver in KEPT_DRIVERS]
        for module in (module for pattern in patterns for module in source.glob(pattern)):
            # Unpacked here, since that takes an emulated processor long.
            unpacked = target / module.relative_to(source).with_suffix("")
            unpacked.parent.mkdir(parents=True, exist_ok=True)
            unpacked.write_bytes(lzma.decompress(module.read_bytes()))
        for index in source.glob("modules.*"):
            shutil.copy(index, target)

        def kmod(tool, *arguments):
            loader, *rest = _on_own_libraries(root, "usr/bin/kmod")
            command = [loader, "--argv0", tool, *rest, "--config=/dev/null", *arguments]
            return subprocess.run(command, capture_output=True, text=True, check=True).stdout

        kmod("depmod", "--basedir", folder, source.name)
        plan = kmod(
            "modprobe", "--dirname", folder, "--set-version", source.name, "--show-depends", "-a", *BOOT_MODULES
        )
        needed = dict.fromkeys(Path(line[7:].strip()) for line in plan.splitlines() if line.startswith("insmod "))
        (folder / "boot-modules").mkdir()
        for number, module in enumerate(needed):
            shutil.copy(module, folder / "boot-modules" / f"{number:02}-{module.name}")


def _on_own_libraries(root, program):
    """Debian's programs run on Debian's loader and C library, so that the host's don't matter."""
    libraries = root / "usr/lib/x86_64-linux-gnu"
    return [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, root / program]
