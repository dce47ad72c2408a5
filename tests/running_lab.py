"""Starts the course as a learner would, for the tests that need a real JupyterLab."""

import os
import re
import subprocess
import threading
from contextlib import contextmanager


@contextmanager
def running_lab(toolcourse, folder, **variables):
    """Yields the address that `toolcourse start` prints. Jupyter's own files go into `folder`."""
    private = {f"JUPYTER_{kind}_DIR": str(folder / "jupyter") for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [*toolcourse, "start", "--no-browser", "--port", "0", "--dir", folder / "workspace"]
    environment = os.environ | private | variables
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        deadline = threading.Timer(300, server.kill)
        deadline.start()
        try:
            address = next(
                (found[0] for line in server.stdout if (found := re.search(r"http\S+", line))), None
            )
            assert address, "start printed no address"
            yield address
        finally:
            server.terminate()
            server.wait()
            deadline.cancel()
