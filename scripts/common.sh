# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CCACHE_BASEDIR=$PWD # So that build folders can share objects.

# configure FOLDER [CMAKE OPTION...]
configure() {
  local folder=$1 launcher=()
  shift
  if command -v ccache > /dev/null; then launcher=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING "${launcher[@]}" \
    -DCAROM_WERROR="${CAROM_WERROR:-OFF}" "$@" > /dev/null
}

# With Debian's interpreter, which is the one that sees the packages of scripts/setup.
# shellcheck disable=SC2034
with_python=(-DCAROM_BUILD_PYTHON=ON -DPython3_EXECUTABLE=/usr/bin/python3)

# build FOLDER [TARGET...]
build() {
  ninja -C "$1" -j "$(nproc)" "${@:2}" >&2
}
