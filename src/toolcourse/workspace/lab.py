"""Runs JupyterLab on a workspace: private to this machine, quiet, and with the course's own kernel."""

import os
import secrets
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from toolcourse.checks.store import MARKER
from toolcourse.errors import CourseError

# In the order that a learner meets them.
_SLOW_IMPORTS = (
    "ipykernel.kernelapp, langchain_openai, openai.resources.chat, langchain.tools, langchain.agents, "
    "jedi, langchain_anthropic, matplotlib.pyplot"
)


def warm_up() -> None:
    """uv compiles no bytecode. Compile what the lessons import while the learner is still reading."""
    spec = find_spec("langchain_openai")
    if spec and spec.cached and not os.path.exists(spec.cached):
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", f"import {_SLOW_IMPORTS}"]
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)


def serve(workspace: Path, notebook: str, port: int | None, open_browser: bool) -> None:
    """Run JupyterLab, open at `notebook`, until the learner stops it."""
    # jsonschema loads this if it can, for a format that Jupyter never checks. It takes a third of the start.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    import zmq
    from jupyterlab.labapp import LabApp

    from toolcourse.kernel import only_this_python

    # For `!toolcourse` and `!pytest` in a cell, when the environment was not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    state = workspace / MARKER.with_name("lab")
    state.mkdir(mode=0o700, exist_ok=True)
    token = os.environ.get("JUPYTER_TOKEN") or secrets.token_hex(24)
    page = f"/lab/tree/{quote(notebook)}"
    # As arguments these outrank the user's own Jupyter configuration. They start no process, so `ps` shows none.
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": 8888 if port is None else port,
        "ServerApp.port_retries": 50 if port is None else 0,
        "ServerApp.root_dir": workspace,
        "ServerApp.open_browser": open_browser,
        "ServerApp.allow_root": True,
        "ServerApp.log_level": "ERROR",
        "IdentityProvider.token": token,
        "ContentsManager.allow_hidden": True,
        "MappingKernelManager.transport_encryption": "auto" if zmq.has("curve") else "disabled",
        "LabApp.log_level": "ERROR",
        "LabApp.open_browser": open_browser,
        "LabApp.default_url": page,
        "LabApp.app_settings_dir": Path(__file__).with_name("lab_settings"),
        "LabApp.workspaces_dir": state,
        "LabApp.extension_manager": "readonly",
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    arguments = [f"--{name}={value}" for name, value in options.items()]
    # Other server extensions, such as the developers' nbgrader and jupytext, slow the start and change menus.
    LabApp.serverapp_config = {"jpserver_extensions": {"jupyter_server_terminals": True}}
    try:
        server = LabApp.initialize_server(arguments)  # type: ignore[no-untyped-call]
    except SystemExit as error:
        raise CourseError(
            "JupyterLab could not start, for the reason above. If the port is taken, choose another with --port."
        ) from error
    only_this_python(server.kernel_spec_manager)
    server.contents_manager.hide_globs += [MARKER.parent.name, ".ipynb_checkpoints", ".gitignore"]
    # The browser is sent to this file, which holds the token. Ubuntu's browsers may not read ~/.local.
    server.browser_open_file = str(state / "open.html")
    address = f"{server.connection_url.rstrip('/')}{page}?token={token}"
    announcement = (
        f"\nThe course is running. {'If no browser shows it, open' if open_browser else 'Open'} this address:\n\n"
        f"    {address}\n\nKeep this window open while you work. To stop, press Ctrl-C twice."
    )
    server.io_loop.add_callback(print, announcement, flush=True)
    server.start()
