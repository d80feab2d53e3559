# shellcheck shell=bash

start() { use_steward && cluster_start; }

# submit A9 [OPTION...]: whole nodes for an hour, for alpha, beta or olga.
submit() {
  local -A users=([A]=alpha [B]=beta [O]=olga)
  job "${users[${1:0:1}]}" "-N${1:1}" --exclusive -t 60 "${@:2}"
}
