#!/usr/bin/env bats
# What CMake says to a Slurm that does not fit.

bats_require_minimum_version 1.5.0

# configure VERSION [OPTION...]: against a source folder that claims this version.
configure() {
  local source=$BATS_TEST_TMPDIR
  echo "  Version: $1" >"$source/META"
  echo "#define SLURM_VERSION_STRING \"$1\"" >"$source/config.h"
  cmake -S "$BATS_TEST_DIRNAME/../.." -B "$source/build" -G Ninja "-DSLURM_SOURCE_DIR=$source" -DSLURM_BUILD_DIR= \
    "-DSLURM_FULL_LIBRARY=$SLURM_LIBRARY" "${@:2}" 2>&1 | tr -s ' \n' ' '
  return "${PIPESTATUS[0]}"
}

@test "headers of another micro release stop the build, with both versions named" {
  run -1 configure "${INSTALLED%.*}.99"
  [[ $output == *"The headers are Slurm ${INSTALLED%.*}.99, but Slurm $INSTALLED is installed"* ]]
}

@test "an unknown newer release gives a warning" {
  cd "$BATS_TEST_TMPDIR"
  echo 'const unsigned plugin_version = 99 << 16 | 5 << 8 | 1;' | cc -shared -xc - -Wl,-soname,libslurmfull.so -o job_submit_require_timelimit.so
  cp job_submit_require_timelimit.so libslurmfull.so
  SLURM_LIBRARY=$PWD/libslurmfull.so
  run -0 configure 99.05.1
  [[ $output == *'CMake Warning'*'Slurm 99.05.1 is newer than'* ]]
}
