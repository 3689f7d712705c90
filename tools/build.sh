#!/usr/bin/env bash
# Usage: tools/build.sh release|sanitize|fuzz TARGET...
# Builds CMake targets with the pinned compiler and libraries.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

preset=${1:-}
case $preset in
  release) folder=build ;;
  sanitize | fuzz) folder=build/$preset ;;
  *) die "usage: tools/build.sh release|sanitize|fuzz TARGET..." ;;
esac
shift

tools/environment.sh build
prefix=$root/.tools/build
export PATH=$prefix/bin:$PATH CXX=x86_64-conda-linux-gnu-g++ CMAKE_PREFIX_PATH=$prefix

# Clones in different folders share ccache's entries. Each has its own copy of the compiler, with
# the folder patched in, so the compiler is known by its package rather than by its file.
compiler=("$prefix"/conda-meta/gxx_impl_*.json)
stamp=$(<"$prefix/.stamp")
if [[ $preset == fuzz ]]; then
  tools/environment.sh fuzz
  compiler=("$root"/.tools/fuzz/conda-meta/clang-*.json)
  stamp+=$(<"$root/.tools/fuzz/.stamp")
fi
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK=string:${compiler[0]##*/}
# Without this, ccache keeps nothing that was built with a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# After a move or a change of tools, nothing that CMake or Ninja remembers is true. File times do
# not show it, because packages keep the times they were made with.
if [[ ! -f $folder/build.ninja || ! -f $folder/.stamp || $(<"$folder/.stamp") != "$stamp" ]]; then
  rm -f "$folder/.stamp" "$folder/.ninja_log"
  cmake --preset "$preset" --fresh --log-level=WARNING >&2
  echo "$stamp" >"$folder/.stamp"
fi
ninja -C "$folder" -j "$(job_count)" "$@" >&2
