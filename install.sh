#!/bin/sh
# Installs lscd-gen into .venv, with the named extras: sh install.sh test,ray
# PYTHON chooses the interpreter of a new .venv: PYTHON=python3.15 sh install.sh
set -eu
cd "$(dirname "$0")"

is_supported() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null; }

if [ ! -x .venv/bin/pip ]; then
    for python in ${PYTHON:-python3 python3.15 python3.14}; do
        if is_supported "$python"; then
            "$python" -m venv .venv
            break
        fi
    done
fi
if ! is_supported .venv/bin/python; then
    echo "lscd-gen needs Python 3.14 or later. Install it, and delete .venv if an older Python created it." >&2
    exit 1
fi
pip=".venv/bin/pip --disable-pip-version-check"

# On Linux, PyPI's torch brings several gigabytes of CUDA libraries, which only an NVIDIA GPU can use.
if [ "$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null && ! $pip show --quiet torch 2>/dev/null; then
    $pip install --retries 1 --no-deps torch --index-url https://download.pytorch.org/whl/cpu 2>/dev/null ||
        echo "PyTorch's CPU build is unavailable, so the larger standard build will be installed." >&2
fi
$pip install --editable ".${1:+[$1]}"
