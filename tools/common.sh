# Sourced by ./dev and the scripts beside this one.
# shellcheck shell=bash disable=SC2034  # the variables are for those scripts

root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cache=${XDG_CACHE_HOME:-${HOME:-$root}/.cache}/weir

say() { echo "dev: $*" >&2; }
die() { say "$@" && exit 1; }
have() { command -v "$1" >/dev/null; }

# in_environment NAME PROGRAM [ARGUMENT...]: runs a program of .tools/NAME, untouched by the user's Python.
in_environment() {
  env -u PYTHONHOME -u PYTHONPATH PYTHONNOUSERSITE=1 "$root/.tools/$1/bin/$2" "${@:3}"
}

# One job a core, and no more than one a gigabyte of memory, unless WEIR_JOBS says otherwise.
job_count() {
  local cores kilobytes gigabytes
  cores=$(nproc)
  read -r _ kilobytes _ </proc/meminfo
  gigabytes=$((kilobytes / 1000000 > 1 ? kilobytes / 1000000 : 1))
  echo "${WEIR_JOBS:-$((cores < gigabytes ? cores : gigabytes))}"
}
