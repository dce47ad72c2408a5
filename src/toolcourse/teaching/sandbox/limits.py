"""What one submitted notebook may use."""

from dataclasses import dataclass

MEGABYTE = 2**20
MOST_PROCESSES = 32
MOST_DISK = 256 * MEGABYTE
LONGEST_MESSAGE = 4000


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 10
    notebook_seconds: float = 300
    megabytes: float = 2048
