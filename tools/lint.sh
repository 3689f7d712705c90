#!/usr/bin/env bash
# Usage: tools/lint.sh format|tidy|shell|ruff|mypy|page
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

# on_files 'GLOB...' PROGRAM [ARGUMENT...]: runs a linter on the project's files whose paths match.
on_files() {
  local globs glob files tests=(-false)
  read -ra globs <<<"$1"
  for glob in "${globs[@]}"; do tests+=(-o -path "$glob"); done
  mapfile -t files < <(
    find . \( -path ./build -o -path ./out -o -path ./.tools -o -path ./.git \) -prune \
      -o -type f \( "${tests[@]}" \) -print | sort
  )
  in_environment lint "${@:2}" "${files[@]}"
}

tools/environment.sh lint
case ${1:-} in
  format) on_files '*.cpp *.hpp' clang-format --dry-run -Werror ;;
  tidy)
    tools/build.sh sanitize build.ninja # brings compile_commands.json up to date and compiles nothing
    on_files '*.cpp *.hpp' python -m tools.tidy --build build/sanitize --cache "$cache/tidy" --jobs "$(job_count)"
    ;;
  shell) on_files '*.sh ./dev ./.ci/run' shellcheck --external-sources ;;
  ruff)
    status=0
    on_files '*.py' ruff check || status=1
    on_files '*.py' ruff format --check || status=1
    exit "$status"
    ;;
  mypy) in_environment lint mypy --strict --exclude '^(build|out|tests)/' . ;;
  page)
    cd src/console/page
    status=0
    in_environment lint node "$root/.tools/lint/lib/node_modules/typescript/bin/tsc" || status=1
    in_environment lint biome check --error-on-warnings || status=1
    exit "$status"
    ;;
  *) die "usage: tools/lint.sh format|tidy|shell|ruff|mypy|page" ;;
esac
