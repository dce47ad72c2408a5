"""Linux's means of confining a process. Landlock guards files; namespaces, where allowed, guard the rest."""

import ctypes
import fcntl
import os
import resource
import socket
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_scope

from toolcourse.teaching.sandbox.limits import MEGABYTE, MOST_DISK

assert sys.platform == "linux"

_libc = ctypes.CDLL(None, use_errno=True)
_NEW_MOUNTS, _NEW_IPC, _NEW_USER, _NEW_PID, _NEW_NET = 0x20000, 1 << 27, 1 << 28, 1 << 29, 1 << 30
_SET_INTERFACE_FLAGS, _INTERFACE_UP = 0x8914, 1
_MOUNT_SETATTR, _AT_RECURSIVE, _READ_ONLY, _PRIVATE = 442, 0x8000, 1, 1 << 18
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS, _CAPABILITIES_V3 = 36, 38, 0x20080522
_CONNECT_TO_SOCKET_FILE = 1 << 16  # Landlock's ninth version; py-landlock has no name for it yet


@dataclass(frozen=True)
class Means:
    """What this system lets this user do."""

    landlock_version: int
    network: bool
    mounts: bool

    @property
    def files(self) -> bool:
        # Before its third version Landlock let any file be emptied, which read-only mounts prevent.
        return self.landlock_version >= (1 if self.mounts else 3)


def find_means() -> Means:
    try:
        version = int(landlock.get_abi_version())
    except (landlock.LandlockError, OSError):
        version = 0
    network = _works(own_network_and_processes)
    return Means(version, network, network and _works(own_network_and_processes, lambda: own_mounts([])))


def _works(*steps: Callable[[], None]) -> bool:
    """Tried in a child, since none of this can be undone."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        for step in steps:
            step()
        os._exit(0)
    finally:
        os._exit(1)


def own_network_and_processes() -> None:
    """Only loopback from here on. The next child sees no other process, and its end is its descendants' end."""
    user, group = os.geteuid(), os.getegid()
    _call(_libc.unshare, _NEW_USER | _NEW_NET | _NEW_PID | _NEW_IPC)
    Path("/proc/self/setgroups").write_bytes(b"deny")
    Path("/proc/self/uid_map").write_bytes(b"%d %d 1" % (user, user))
    Path("/proc/self/gid_map").write_bytes(b"%d %d 1" % (group, group))
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _INTERFACE_UP))


def own_mounts(emptied: list[Path]) -> None:
    """All becomes read-only, which also stops chmod. Each of `emptied` becomes a small disk in memory."""
    _call(_libc.unshare, _NEW_MOUNTS)
    change = struct.pack("4Q", _READ_ONLY, 0, _PRIVATE, 0)
    _call(_libc.syscall, _MOUNT_SETATTR, -1, b"/", _AT_RECURSIVE, change, ctypes.c_size_t(len(change)))
    for folder in emptied:
        _call(_libc.mount, b"tmpfs", bytes(folder), b"tmpfs", 0, b"size=%d,nr_inodes=20000" % MOST_DISK)


def restrict_files(version: int, listable: list[Path], readable: list[Path], writable: list[Path]) -> None:
    _call(_libc.prctl, _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call(_libc.capset, struct.pack("2I", _CAPABILITIES_V3, 0), bytes(24))
    abi = landlock.ABIVersion(version)
    everything = int(get_supported_fs(abi)) | (_CONNECT_TO_SOCKET_FILE if version >= 9 else 0)
    on_a_file = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.EXECUTE | AccessFs.TRUNCATE
    rules = landlock.create_ruleset(
        landlock.RulesetAttr(handled_access_fs=everything, scoped=get_supported_scope(abi))
    )
    grants = [
        (listable, AccessFs.READ_DIR),
        (readable, AccessFs.READ_DIR | AccessFs.READ_FILE | AccessFs.EXECUTE),
        ([*writable, Path(os.devnull)], everything),
    ]
    for paths, access in grants:
        for path in paths:
            handle = os.open(path, os.O_PATH)
            allowed = access if path.is_dir() else access & on_a_file.value
            landlock.add_rule(rules, landlock.PathBeneathAttr(allowed_access=allowed, parent_fd=handle))
            os.close(handle)
    landlock.restrict_self(rules, None)
    os.close(rules)


def limit_resources(megabytes: float) -> None:
    wanted = {
        resource.RLIMIT_AS: int(megabytes * MEGABYTE),
        resource.RLIMIT_FSIZE: MOST_DISK,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in wanted.items():
        ceiling = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (most if ceiling == resource.RLIM_INFINITY else min(most, ceiling),) * 2)


def adopt_orphans() -> None:
    _call(_libc.prctl, _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _call(function: Callable[..., int], *arguments: object) -> None:
    if function(*arguments) == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
