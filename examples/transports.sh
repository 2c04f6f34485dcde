#!/usr/bin/env bash
# usage: transports.sh LOSS PROGRAM [ARG...]
# Runs a program on two nodes of the preset `cluster` over several transports, a line for each.
set -euo pipefail

report=$(mktemp)
trap 'rm "$report"' EXIT
field() { sed -n "s/.*\"$1\": \([0-9]*\).*/\1/p" "$report"; }

for name in tcp cmt cmc repaired; do
  options=(--set "transport=${name/repaired/cmt}")
  if [[ $name == repaired ]]; then
    options+=(--set=association.{split_fast_retransmit,per_path_growth,delayed_gap_acks}"=yes")
  fi
  output=$(weft run -q --report "$report" -m cluster -n 2 --set "network.loss=$1" "${options[@]}" "${@:2}")
  printf '%-9s %4d ms %4d needless  %s\n' $name $(($(field time_ps) / 10 ** 9)) \
    "$(field needless_retransmissions)" "$output"
done
