"""Which Python runs the notebooks."""

from jupyter_client.kernelspec import KernelSpecManager


def only_this_python(kernels: KernelSpecManager) -> KernelSpecManager:
    """With no folder to search, the only kernel is this Python, whatever else is installed as `python3`."""
    kernels.kernel_dirs = []
    return kernels
