"""Run a notebook so that nothing about this machine's settings can change what it does."""

import os
import re
from tempfile import TemporaryDirectory

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode

from toolcourse.kernel import only_this_python
from toolcourse.loopback import exempt_loopback_from_proxies

_SETTINGS = re.compile(r"(TOOLCOURSE|OPENAI|ANTHROPIC|LANGSMITH|LANGCHAIN|NBGRADER|JPY)_|.*_API_KEY$")
_TRACING = ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2")


def practice_environment() -> dict[str, str]:
    """This process's environment, less keys and settings. What it sets wins over any `.env`."""
    exempt_loopback_from_proxies()
    kept = {name: value for name, value in os.environ.items() if not _SETTINGS.match(name.upper())}
    return kept | dict.fromkeys(_TRACING, "false") | {"TOOLCOURSE_MODEL": "practice"}


def execute(notebook: NotebookNode, *, timed: bool = False, **settings: str) -> None:
    """Fill in the outputs. An error in a cell that is not tagged `raises-exception` raises."""
    manager = AsyncKernelManager(
        kernel_spec_manager=only_this_python(KernelSpecManager()), transport_encryption="auto"
    )
    client = NotebookClient(notebook, manager, timeout=300, record_timing=timed, coalesce_streams=True)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        client.execute(cwd=folder, env=practice_environment() | settings, cleanup_kc=True)
