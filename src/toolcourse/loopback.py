"""This machine's own address."""

import os
from urllib.request import getproxies

HOST = "127.0.0.1"


def exempt_loopback_from_proxies() -> None:
    """A proxy cannot reach this machine's loopback, and learners' own `requests.get` obeys the environment."""
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if not proxies or exempt == "*" or HOST in exempt.split(","):
        return
    # Once no_proxy is set, Python ignores the proxies in the settings of Windows and macOS: keep them.
    for scheme, url in proxies.items():
        os.environ.setdefault(f"{scheme}_proxy", url)
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{exempt},{HOST},localhost".lstrip(",")
