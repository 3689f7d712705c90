#!/usr/bin/env bash
# Writes a shop's customers, orders and payments as a record file, a few hundred a second, until it is stopped.
set -euo pipefail

names=('Ada Okafor' 'Bo Lindqvist' 'Chen Wei' 'Dara Murphy' 'Elif Kaya' 'Femi Adeyemi' 'Gita Rao' 'Hugo Martin')
tiers=(gold silver bronze)
products=(teapot kettle grinder scales mug tray filter beans)
prices=(34 59 89 27 9 18 4 12)
methods=(card card wallet transfer)

# record TOPIC KEY VALUE [MILLISECONDS_AGO]
record() {
  printf '{"topic":"%s","ts":%d,"key":"%s","payload":"%s"}\n' "$1" $((now - ${4:-0})) "$2" "${3//\"/\\\"}"
}

customer() {
  record customers "c-$1" "{\"name\":\"${names[$1 % ${#names[@]}]}\",\"tier\":\"${tiers[RANDOM % 3]}\"}"
}

order() {
  local items='' total=0 product left buyer="\"customer\":\"c-$((RANDOM % 40))\""
  for ((left = RANDOM % 3; left >= 0; left--)); do
    product=$((RANDOM % ${#products[@]}))
    items+="${items:+,}{\"product\":\"${products[product]}\",\"price\":${prices[product]}.00}"
    total=$((total + prices[product]))
  done
  case $((RANDOM % 400)) in
    [0-5]) record orders "$1" "{\"items\":[$items],\"total\":$total.00}" ;;
    [6-8]) record orders "$1" "{$buyer,\"items\":[$items],\"total\":\"$total EUR\"}" ;;
    9 | 10) record orders "$1" "{$buyer,\"items\":[$items],\"total\":-$total.00}" ;;
    11) record orders "$1" "{$buyer,\"items\":[${items:0:RANDOM % 8 + 13}" ;;
    *) record orders "$1" "{$buyer,\"items\":[$items],\"total\":$total.00}" ;;
  esac
}

# Most orders are paid, and a few payments are held up on their way.
payment() {
  ((RANDOM % 12 == 0)) || record payments "$1" "{\"method\":\"${methods[RANDOM % 4]}\"}" $((RANDOM % 150 ? 0 : 3000))
}

now=$(date +%s%3N)
for id in {0..39}; do customer "$id"; done
placed=1000
paid=1000
for ((round = 0; ; round++)); do
  now=$(date +%s%3N)
  while ((paid < placed - 100)); do payment "o-$((paid++))"; done
  # Trade comes and goes in waves.
  wave=$((round % 160 < 80 ? round % 160 : 160 - round % 160))
  for ((count = 10 + wave / 8 + RANDOM % 5; count > 0; count--)); do order "o-$((placed++))"; done
  ((round % 4)) || customer $((RANDOM % 40))
  sleep 0.1
done
