"""Installs packages with uv, which pip fetches, from wherever pip is set to look."""

import ast
import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

UV_VERSION = "0.14.0"

_UV_NAMES = {
    "index-url": ["UV_INDEX_URL"],
    "extra-index-url": ["UV_EXTRA_INDEX_URL"],
    "find-links": ["UV_FIND_LINKS"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
    "keyring-provider": ["UV_KEYRING_PROVIDER"],
}


def install(python: Path, pins: Path, afresh: bool) -> None:
    """`afresh` distrusts what is there already, which an interrupted install may have left half-written."""
    # The pins are complete, so nothing needs resolving. pip is there for `%pip install` in a notebook.
    wanted = ["install", "--no-deps", "-r", pins.name, "pip", *(["--force-reinstall"] if afresh else [])]
    if run_uv(python, pins.parent, wanted).returncode == 0:
        return
    print("uv could not install the course. Trying pip, which is slower.", file=sys.stderr)
    command = [*_pip(python), "--python", str(python), *wanted, "--no-user"]
    _must_succeed(subprocess.call(command, cwd=pins.parent, stdout=sys.stderr))


def run_uv(
    python: Path, folder: Path, words: list[str], stdout: int | None = None
) -> subprocess.CompletedProcess[str]:
    """Run `uv pip WORDS` in `folder`, for the environment of `python`."""
    # pip is slow to start, so it lists its settings while another pip fetches uv.
    with subprocess.Popen([*_pip(python), "config", "list"], stdout=subprocess.PIPE, text=True) as listing:
        uv = _fetch_uv(python)
        variables = {**uv_variables(listing.communicate()[0]), **os.environ}
    offline = ["--no-index"] if variables.pop("NO_INDEX", None) else []
    command = [uv, "pip", *words, "--python", str(python), *offline]
    return subprocess.run(command, cwd=folder, env=variables, stdout=stdout, text=True)


def uv_variables(pip_config_list: str) -> dict[str, str]:
    """pip's settings, which uv does not read, as uv's variables: a password in a URL stays out of `ps`."""
    listed = dict(line.split("=", 1) for line in pip_config_list.splitlines() if "=" in line)
    settings = {
        key.removeprefix(section): str(ast.literal_eval(value))
        for section in ("global.", "install.", ":env:.")
        for key, value in listed.items()
        if key.startswith(section)
    }
    # As pip does, look in every index for a version, and trust the system's certificates too.
    variables = {"UV_INDEX_STRATEGY": "unsafe-best-match", "UV_TLS_CA_STORE": "system,bundled"}
    for setting, names in _UV_NAMES.items():
        if value := settings.get(setting):
            if setting in ("extra-index-url", "find-links", "trusted-host"):
                value = ("," if setting == "find-links" else " ").join(value.split())
            variables |= dict.fromkeys(names, value)
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        variables["NO_INDEX"] = "1"
    return variables


@cache
def _pip(python: Path) -> list[str]:
    """The pip of the Python that is running, if it has one: giving .venv its own takes seconds."""
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    _must_succeed(subprocess.call([python, "-m", "ensurepip"], stdout=subprocess.DEVNULL))
    return [str(python), "-m", "pip", "--disable-pip-version-check"]


def _fetch_uv(python: Path) -> str:
    home = python.parents[1] / f"uv-{UV_VERSION}"
    if not home.exists():
        print("Fetching the installer, uv.", file=sys.stderr)
        unfinished = home.with_name("uv-unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        options = ["--quiet", "--no-compile", "--no-user", "--only-binary=:all:", f"--target={unfinished}"]
        variables = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_ROOT_USER_ACTION": "ignore"}
        _must_succeed(
            subprocess.call([*_pip(python), "install", *options, f"uv=={UV_VERSION}"], env=variables)
        )
        unfinished.rename(home)
    return str(next(home.glob("*/uv.exe" if os.name == "nt" else "bin/uv")))


def _must_succeed(exit_code: int) -> None:
    if exit_code:
        sys.exit(
            "Set-up stopped, for the reason above. Check the network, then run the same command again. "
            "docs/setup.md has help for proxies and mirrors."
        )
