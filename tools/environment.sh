#!/usr/bin/env bash
# Usage: tools/environment.sh build|test|console|lint|fuzz|java|package
# Makes .tools/NAME hold what its list of conda-forge packages names. Does nothing if it already does.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# A release's binary is bin/micromamba of the conda-forge package with the same version and build.
micromamba_release=2.9.0-0
micromamba_url=${WEIR_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_release/micromamba-linux-64}
micromamba_sha256=${WEIR_MICROMAMBA_SHA256:-366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3}

download() {
  local url=$1 file=$2
  if have curl; then
    curl --fail --silent --show-error --location --retry 3 --output "$file" "$url"
  elif have wget; then
    wget --no-verbose --tries 3 --output-document "$file" "$url"
  else
    die "cannot download micromamba: install curl or wget, or put micromamba, mamba or conda on PATH"
  fi
}

is_pinned_micromamba() {
  [[ -f $1 && $(sha256sum <"$1") == "$micromamba_sha256 "* ]]
}

fetch_micromamba() {
  local program=$1 partial=$1.$$
  is_pinned_micromamba "$program" && return
  say "downloading micromamba $micromamba_release"
  if ! download "$micromamba_url" "$partial"; then
    rm -f "$partial"
    die "could not download $micromamba_url; try again, or put micromamba, mamba or conda on PATH"
  fi
  if ! is_pinned_micromamba "$partial"; then
    rm -f "$partial"
    die "the download from $micromamba_url does not have the SHA-256 $micromamba_sha256, so it was discarded"
  fi
  chmod +x "$partial"
  mv "$partial" "$program"
}

create() {
  local prefix=$1 list=$2 installer packages
  for installer in micromamba mamba conda ""; do
    have "$installer" && break
  done
  if [[ -z $installer ]]; then
    installer=$root/.tools/micromamba
    fetch_micromamba "$installer"
    export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba}
  fi
  # Only `create` with packages as arguments means the same to all three installers, and only it
  # lets --override-channels shut out the channels in the user's own settings.
  mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^ *- *\([^ #]*\).*/\1/p' "$list")
  # The output goes to a log, because --quiet would also hide the reason for a failure.
  "$installer" create --yes --prefix "$prefix" --override-channels --channel conda-forge "${packages[@]}" \
    >"$prefix.log" 2>&1 && return
  tail -n 30 "$prefix.log" >&2
  die "${installer##*/} could not install the packages in $list; its whole output is in $prefix.log"
}

name=${1:-}
case $name in
  build) list=$root/environment.yml ;;
  test | console | lint | fuzz | java | package) list=$root/tools/environments/$name.yml ;;
  *) die "usage: tools/environment.sh build|test|console|lint|fuzz|java|package" ;;
esac
prefix=$root/.tools/$name

[[ $(uname -sm) == "Linux x86_64" ]] || die "the pinned tools are for Linux x86_64, and this is $(uname -sm)"
if [[ $name == build && $root == *[[:space:]:\;]* ]]; then
  die "conda-forge's compiler cannot run from a path with a space, colon or semicolon: move '$root' to one without"
fi

mkdir -p "$root/.tools"
exec 9>"$prefix.lock"
if have flock; then flock 9; fi

# The stamp is written last, so an interrupted install has none. It holds the prefix because
# installed files do, which makes an environment useless once it is moved.
stamp=$(echo "$prefix" && grep -v '^#' "$list")
[[ -f $prefix/.stamp && $(<"$prefix/.stamp") == "$stamp" ]] && exit

say "installing the $name tools into .tools/$name"
rm -f "$prefix/.stamp"
rm -rf "$prefix"
create "$prefix" "$list" 9>&-
echo "$stamp" >"$prefix/.stamp"
