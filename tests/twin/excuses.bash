# shellcheck shell=bash disable=SC2153,SC2154 # `run` sets the variables
# Whether `steward check` announced one very difference between Steward and stock Slurm.

announced() { grep -qE -- "$1" <<<"$SIDE_EFFECTS"; }

# is_kept_from_it TEXT: Steward's words blame the guarantee, which is announced and is not the user's.
is_kept_from_it() {
  [[ $1 == *guarantee* && $JOB_USER != bob ]] &&
    announced '^in every partition, a job waits rather than take what is guaranteed to kept, and is refused if'
}

# is_refusal_announced PARTITION: for the last `explain`, of a job that stock Slurm starts.
is_refusal_announced() {
  local field=${REFUSED_BY#rule:}
  case $REFUSED_BY in
    rule:nodes | rule:cpus) # Only if stock Slurm's own pick breaks the rule, or another one may.
      announced "^rule $field refuses jobs with $field > ${MOST[$field]}," &&
        { ((STOCK_GOT[0] > MOST[nodes] || STOCK_GOT[1] > MOST[cpus])) || [[ $REFUSAL == *'Slurm may give the job'* ]]; }
      ;;
    rule:other) [[ $1/$JOB_USER == other/gus ]] && announced '^rule other refuses jobs with partition == "other" and user == "gus"$' ;;
    class_qos | association_qos | slurm)
      [[ $REFUSAL =~ qos\ ([a-z]+) ]] || return
      announced "^qos ${BASH_REMATCH[1]} is only for jobs in .*; it is refused in (.*, )?$1(,|$)" ||
        announced "^jobs of class [a-z]+ that name no qos get ${BASH_REMATCH[1]}, also in (.*, )?$1,"
      ;;
    size) is_kept_from_it "$REFUSAL" ;;
    *) false ;;
  esac
}

# is_announced PARTITION STOCK OURS: each is a time limit and a QOS, or "does not start".
is_announced() {
  local stock_time stock_qos time qos
  read -r stock_time stock_qos <<<"$2"
  read -r time qos <<<"$3"
  if [[ $ACCEPTED == false ]]; then
    is_refusal_announced "$1"
    return
  fi
  # For a member of the lab below, the parent's name stands for the partition of its affiliates.
  if [[ $2 == 'does not start' && $1 == laba && $OPEN == laba-affiliates* ]]; then
    announced '^the nodes of laba are open to the members of the owners below$'
    return
  fi
  local is_cut=0 gets_qos=0
  if ((MOST[time] != 0)) && [[ $TIME == "$(printf '%d:%02d:00' $((MOST[time] / 60)) $((MOST[time] % 60)))" ]]; then
    ! announced "^rule time may change the time of jobs with time > ${MOST[time]}m$" || is_cut=1
  fi
  if [[ -n $QOS && ${JOB[*]} != *--qos* ]]; then
    ! announced "^jobs of class [a-z]+ that name no qos get $QOS, also in (.*, )?$1," || gets_qos=1
  fi
  if [[ $2 == 'does not start' || $3 == 'does not start' ]]; then
    # Stock Slurm must do the same with a job that is changed as announced.
    local given=()
    ((!is_cut)) || given+=("--time=$TIME")
    ((!gets_qos)) || given+=("--qos=$QOS")
    ((${#given[@]} != 0)) || return
    if starts stock -p "$1" "${given[@]}"; then [[ $SAID == "$3" ]]; else [[ $3 == 'does not start' ]]; fi
    return
  fi
  [[ $time == "$stock_time" || ($is_cut == 1 && $time == "$TIME") ]] && [[ $qos == "$stock_qos" || ($gets_qos == 1 && $qos == "$QOS") ]]
}
