#!/usr/bin/env bash
# Runs the validator on nine messages and shows what became of each.  Usage: demo.sh PATH_TO_WEIR
set -euo pipefail

weir=$(realpath "$1")
cd "$(dirname "$0")/../.."
example=examples/validator
out=out/demo

green='' red='' bold='' plain=''
if [[ -t 1 && -z ${NO_COLOR:-} ]]; then green=$'\e[32m' red=$'\e[31m' bold=$'\e[1m' plain=$'\e[0m'; fi

run=(run "$example/validator.sql" --input "input-messages=$example/messages.jsonl" --output-dir "$out")
printf '\n%s$ build/weir %s%s\n' "$bold" "${run[*]}" "$plain"
"$weir" "${run[@]}" 2>&1

declare -A reasons
while IFS= read -r row; do
  [[ $row =~ ^\{\"LINE\":([0-9]+),\"ERROR\":\"(.*)\"\}$ ]]
  reasons[${BASH_REMATCH[1]}]=${BASH_REMATCH[2]//\\\"/\"}
done < <("$weir" run "$example/reasons.sql" --input "invalid-messages=$out/invalid-messages.jsonl" \
  --output-dir "$out" 2>/dev/null)

printf '\n%sWhat became of each message%s\n' "$bold" "$plain"
line=0
while IFS= read -r message; do
  line=$((line + 1))
  if grep -qxF -- "$message" "$out/valid-messages.jsonl"; then
    printf '%svalid%s    %s\n' "$green" "$plain" "$message"
  else
    printf '%sinvalid%s  %s\n         %s%s%s\n' "$red" "$plain" "$message" "$red" "${reasons[$line]}" "$plain"
  fi
done <"$example/messages.jsonl"

cat <<END

${bold}A dead letter keeps the reason, the place and the original bytes${plain}
$(head -n 1 "$out/invalid-messages.jsonl")

${bold}Next${plain}
  Your own file:  build/weir validate IN.jsonl valid.jsonl invalid.jsonl --require event,customer
  On Kafka:       build/weir run $example/validator.sql --brokers HOST:PORT --group validator
  A live console: examples/live-shop/feed.sh | build/weir run examples/live-shop/shop.sql --replay - --http 127.0.0.1:8080
                  and open http://127.0.0.1:8080
END
