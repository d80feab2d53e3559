# shellcheck shell=bash
# For the tests that submit batch scripts.

# script LINE...: a batch script that waits, with these directives.
script() { printf '%s\n' '#!/bin/bash' "$@" 'exec sleep 1000' >job.sh; }

# script_lands COMMAND...: the nodes of the job that it submits, which is then cancelled.
script_lands() {
  local id
  id=$("$@" | grep -oE '[0-9]+') && nodes_of "$id" && end "$id"
}

# Sets QSUB to the wrapper from this Slurm's contribs, or skips the test. Any other qsub on the host
# belongs to another Slurm, or to another batch system.
need_qsub() {
  QSUB=$(dirname "$(command -v sbatch)")/qsub
  grep -qs sbatchline "$QSUB" || skip "this Slurm has no qsub; install its contribs"
}
