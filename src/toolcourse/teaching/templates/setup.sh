#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

# uv fetches a Python if the image's own is too old.
if ! command -v uv > /dev/null; then
    python3 -m pip install --target "$root/uv" uv
    PATH="$root/uv/bin:$PATH"
fi
uv venv --python '>=3.11,<3.14' "$root/venv"
cd "$root/source"
uv pip install --python "$root/venv/bin/python" --compile-bytecode -r requirements.txt -c constraints.txt
