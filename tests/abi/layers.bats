#!/usr/bin/env bats
# A folder of common/ includes only itself and the layers before it. LAYERS lists them in order.

# Prints each include under the folder $1 that goes the wrong way.
wrong_includes() {
  local layer allowed=''
  for layer in $LAYERS; do
    allowed+="${allowed:+|}$layer"
    [[ ! -d $1/$layer ]] || grep -rE '^\s*#\s*include\s+("|<(slurm|src)/)' "$1/$layer" |
      grep -vE "#include \"($allowed)/[a-z_]+\.hpp\"" || true
  done
}

@test "no include goes the wrong way, and the core includes nothing of Slurm's" {
  common=$BATS_TEST_DIRNAME/../../common
  wrong_includes "$common"
  [[ -z $(wrong_includes "$common") ]]
  for folder in "$common"/*/; do [[ " $LAYERS slurm " == *" $(basename "$folder") "* ]]; done
}

@test "each kind of wrong include is found" {
  mkdir "$BATS_TEST_TMPDIR/model"
  printf '#include %s\n' '"base/units.hpp"' '"site/site.hpp"' '"../site/site.hpp"' '<slurm/slurm.h>' '<vector>' \
    >"$BATS_TEST_TMPDIR/model/job.hpp"
  [[ $(wrong_includes "$BATS_TEST_TMPDIR" | wc -l) == 3 ]]
}
