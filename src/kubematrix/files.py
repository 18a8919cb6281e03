"""Where our files live, and how they are written and read safely."""

import codecs
import errno
import os
import re
import stat
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from kubematrix.model.errors import InputError

_PACKAGE = Path(__file__).parent
_SEPARATORS = re.compile("[:,;]")
_ALWAYS_WRITTEN = (("locks",), ("clusters",))
"""The downloads may be shared, and read-only."""
_checkout = None if (_PACKAGE / "suites").is_dir() else _PACKAGE.parents[1]


def checkout() -> Path | None:
    """The project's checkout, if this runs from it or in it."""
    return _checkout


def use_checkout(folder: Path) -> None:
    """For pytest in a checkout: its suites and fixtures are the bundled ones, whatever copy is installed."""
    global _checkout
    _checkout = folder


def bundled(name: str) -> Path:
    """The directory "suites" or "fixtures": inside the installed package, or at the top of a checkout."""
    return (_checkout or _PACKAGE) / name


def data_file(name: str) -> Path:
    return _PACKAGE / "data" / name


def is_root() -> bool:
    return sys.platform != "win32" and os.geteuid() == 0


def calling_user() -> tuple[int, int] | None:
    """The user and group ids of whoever became root through sudo."""
    user, group = os.environ.get("SUDO_UID", ""), os.environ.get("SUDO_GID", "")
    return (int(user), int(group)) if is_root() and user.isdecimal() and group.isdecimal() and int(user) else None


def cache_path() -> Path:
    """Where the cache is, or would be."""
    return Path(os.environ.get("KUBEMATRIX_CACHE") or _default_cache()).expanduser().resolve()


def cache_folder(*parts: str) -> Path:
    """A private directory within the cache, made if need be."""
    folder = root = cache_path()
    try:
        if is_root():  # also beforehand: a directory of root's would block the user's own cache
            _refuse_foreign_writers(root.joinpath(*parts), root)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for part in parts:
            folder /= part
            folder.mkdir(mode=0o700, exist_ok=True)
        if parts[:1] in _ALWAYS_WRITTEN and not os.access(folder, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
    except OSError as error:
        raise InputError(
            f"can't write to the cache {folder}: {error.strerror}. Set KUBEMATRIX_CACHE to a directory of your own."
        ) from None
    if is_root():
        _refuse_foreign_writers(folder, root)
    return _alias_of(root).joinpath(*parts) if _SEPARATORS.search(str(root)) and sys.platform != "win32" else folder


def _alias_of(root: Path) -> Path:
    """A link with a plain name. PATH, KUBECONFIG and their like are lists, in which a separator can't be escaped."""
    import hashlib

    links = Path(f"/tmp/kubematrix-{os.geteuid()}")  # not TMPDIR, as a kept cluster's paths must hold in any shell
    link = links / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    try:
        links.mkdir(mode=0o700, exist_ok=True)
        status = links.lstat()
        if status.st_uid != os.geteuid() or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o022:
            raise PermissionError(errno.EACCES, "another user can write there")
        with suppress(FileExistsError):
            link.symlink_to(root)
        if link.readlink() != root:
            raise FileExistsError(errno.EEXIST, "it leads elsewhere")
    except OSError as error:
        raise InputError(
            f"the cache {root} has a colon, comma or semicolon in its path, and so needs the link {link}, "
            f"but {error.strerror}. Set KUBEMATRIX_CACHE to a path without those."
        ) from None
    return link


def _default_cache() -> Path:
    import platformdirs

    folder = Path(platformdirs.user_cache_dir("kubematrix"))
    if calling_user():
        try:
            _refuse_foreign_writers(folder, folder)
        except InputError:  # sudo -E has kept the user's HOME
            return Path("~root/.cache/kubematrix")
    return folder


def _refuse_foreign_writers(folder: Path, root: Path) -> None:
    # Root runs the programs in the cache, so whoever can replace them becomes root.
    for path in filter(Path.exists, (folder, *folder.parents)):
        status = path.stat()
        sticky_parent = status.st_mode & stat.S_ISVTX and path in root.parents
        others_write = status.st_mode & stat.S_IWOTH or (status.st_mode & stat.S_IWGRP and status.st_gid != 0)
        if status.st_uid != 0 or (others_write and not sticky_parent):
            raise InputError(
                f"root can't trust the cache {root}: another user can write to {path}. "
                "Set KUBEMATRIX_CACHE to a directory that only root can write, such as /var/cache/kubematrix."
            )


def write_atomically(path: Path, content: str | bytes, mode: int = 0o644) -> None:
    """Readers see the old file or the whole new one, even after a crash or on a full disk."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    partial = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            # By the handle: in a directory that another user can write, the name may be a link by now.
            os.chmod(handle if os.chmod in os.supports_fd else name, mode)  # noqa: PTH101
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def decode_text(content: bytes) -> str:
    """A file as people save it: UTF-8 or UTF-16, with or without a BOM. Raises UnicodeDecodeError."""
    utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if utf16 else "utf-8-sig")


def read_user_text(path: Path) -> str:
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        if error.reason in ("unexpected end of data", "truncated data"):
            raise InputError(f"{path} is cut off within a character. Copy it again.") from None
        raise InputError(f"{path} is not UTF-8 or UTF-16 text (byte {error.start}). Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} holds zero bytes, as UTF-32 and UTF-16 without a BOM do. Save it as UTF-8.")
    return text
