#!/usr/bin/env bash
# Usage: tools/fuzz.sh TARGET SECONDS [LIBFUZZER_FLAG...]
# Runs a program that `tools/build.sh fuzz fuzz_TARGET` has built. It fails at its first finding.
set -euo pipefail
# shellcheck source=tools/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

(($# >= 2)) || die "usage: tools/fuzz.sh TARGET SECONDS [LIBFUZZER_FLAG...]"
target=$1
corpus=build/fuzz/corpus/$target
mkdir -p "$corpus" build/fuzz/findings
if [[ $target == expression ]]; then
  # The reference page has an example of every function.
  awk -F '`' '/^\| `[A-Z]/ { print $2 }' docs/functions.md | split --lines 1 --suffix-length 3 - "$corpus/example-"
fi

flags=(-max_total_time="$2" -max_len=4096 -print_final_stats=1 -artifact_prefix="build/fuzz/findings/$target-")
case $target in
  # A few bytes may rightly ask for all that the limits allow: a series, or an Avro array of nulls.
  expression | avro) flags+=(-malloc_limit_mb=512 -rss_limit_mb=4096 -timeout=60) ;;
  *) flags+=(-malloc_limit_mb=32 -timeout=10) ;;
esac
dictionary=tests/fuzz/dictionaries/${target/expression/sql}.dict
[[ ! -f $dictionary ]] || flags+=(-dict="$dictionary")

export ASAN_SYMBOLIZER_PATH=$root/.tools/fuzz/bin/llvm-symbolizer UBSAN_OPTIONS=print_stacktrace=1
exec "build/fuzz/tests/fuzz/fuzz_$target" "${flags[@]}" "${@:3}" "$corpus" "tests/fuzz/seeds/$target"
