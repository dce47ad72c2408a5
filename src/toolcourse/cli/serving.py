"""The command that offers the practice model to other programs."""

from __future__ import annotations

import argparse
import os

from toolcourse.errors import CourseError


def add_commands(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    summary = "offer the practice model on this machine, to any OpenAI or Anthropic client"
    parser = commands.add_parser("serve", help=summary, description=summary)
    parser.add_argument(
        "--port", type=int, default=8765, metavar="N", help="default: 8765; 0 for any free port"
    )
    parser.set_defaults(run=_serve)


def _serve(options: argparse.Namespace) -> None:
    import socket
    from urllib.request import getproxies

    from toolcourse.loopback import HOST, exempt_loopback_from_proxies
    from toolcourse.practice.server import serve

    try:
        listener = socket.create_server((HOST, options.port))
    except (OSError, OverflowError) as error:
        raise CourseError(f"Cannot use port {options.port}: {error}. Choose another with --port.") from None
    url = f"http://{HOST}:{listener.getsockname()[1]}"
    # The SDKs and LangChain read different names, and LangChain's wins, so both are set.
    variables = dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), f"{url}/v1")
    variables |= dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"), url)
    variables |= dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), "not-needed")
    exempt_loopback_from_proxies()
    if exempt := getproxies().get("no"):
        variables["no_proxy"] = exempt
    line = '$env:{}="{}"' if os.name == "nt" else 'export {}="{}"'
    print(f"The practice model is at {url}. In the terminal where you run your script, set:\n")
    print(*(line.format(*variable) for variable in variables.items()), sep="\n")
    print("\nPress Ctrl+C to stop.", flush=True)
    serve(listener)
