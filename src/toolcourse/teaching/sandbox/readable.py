"""What a confined submission may read: the system, Python and its packages, less anything private in them."""

import site
import sys
from collections.abc import Iterator
from pathlib import Path

import toolcourse

PACKAGE = Path(toolcourse.__file__).parent.resolve()
_SYSTEM = """
    /usr /bin /sbin /lib /lib32 /lib64 /nix/store /etc/alternatives /etc/fonts /etc/ssl/certs /etc/pki/tls/certs
    /etc/pki/ca-trust /etc/ssl/openssl.cnf /etc/hosts /etc/nsswitch.conf /etc/passwd /etc/group /etc/localtime
    /etc/ld.so.cache /etc/mime.types /etc/os-release /etc/debian_version /proc/cpuinfo /proc/meminfo /proc/stat
    /dev/random /dev/urandom /dev/zero
"""


def library_folders() -> list[Path]:
    """The folders that Python must be able to list in order to import."""
    folders = [*map(Path, site.getsitepackages()), Path(site.getusersitepackages()), PACKAGE.parent]
    return [folder.resolve() for folder in folders if folder.is_dir()]


def readable_paths(private: list[Path]) -> list[Path]:
    python = [
        Path(prefix, part)
        for prefix in (sys.prefix, sys.base_prefix)
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    roots = [*map(Path, _SYSTEM.split()), *python, Path(site.getusersitepackages()), PACKAGE]
    return sorted({path for root in roots if root.exists() for path in _around(root.resolve(), private)})


def _around(path: Path, private: list[Path]) -> Iterator[Path]:
    """Landlock grants a folder whole, so one that holds something private is granted entry by entry."""
    if path in private:
        return
    if not any(secret.is_relative_to(path) for secret in private):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _around(entry, private)
