# Finds the installed Slurm and its configured source, and stops unless they are one release.
# Slurm's structs change between micro releases, so other headers would crash the controller.
#
# Sets SLURM_VERSION, SLURM_PLUGIN_DIR and SLURM_BIN_DIR, and defines Slurm::headers and Slurm::full.

set(SLURM_SOURCE_DIR "$ENV{SLURM_SOURCE_DIR}" CACHE PATH "Source of the installed Slurm")
set(SLURM_BUILD_DIR "$ENV{SLURM_BUILD_DIR}" CACHE PATH "Where it was configured, if elsewhere")
set(SLURM_PREFIX "$ENV{SLURM_PREFIX}" CACHE PATH "Where it is installed, if not as configured")
set(oldest_known 22.05)
set(newest_known 26.05)

set(build_dir "${SLURM_BUILD_DIR}")
if(NOT build_dir)
  set(build_dir "${SLURM_SOURCE_DIR}")
endif()
set(prefix "${SLURM_PREFIX}")
if(NOT prefix AND build_dir AND EXISTS ${build_dir}/config.h)
  file(STRINGS ${build_dir}/config.h prefix REGEX "define SLURM_PREFIX ")
  string(REGEX REPLACE ".*\"(.*)\"" "\\1" prefix "${prefix}")
endif()

find_library(SLURM_FULL_LIBRARY libslurmfull.so HINTS ${prefix}/lib ${prefix}/lib64
             PATH_SUFFIXES slurm slurm-wlm)
if(NOT SLURM_FULL_LIBRARY)
  message(FATAL_ERROR "No Slurm is installed. Run tools/setup, or pass -DSLURM_PREFIX=.")
endif()
cmake_path(GET SLURM_FULL_LIBRARY PARENT_PATH SLURM_PLUGIN_DIR)
find_path(SLURM_BIN_DIR scontrol HINTS ${prefix}/bin)

# The installed release is read as Slurm itself reads it: from a plugin's `plugin_version`.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/slurm_release.c CONTENT [[
#include <stdio.h>
extern const unsigned plugin_version;
int main(void) {
  return printf("%u.%02u.%u", plugin_version >> 16, plugin_version >> 8 & 255,
                plugin_version & 255) < 0;
}
]])
try_run(ran compiled SOURCES ${PROJECT_BINARY_DIR}/slurm_release.c NO_CACHE
        LINK_OPTIONS -Wl,--allow-shlib-undefined,-z,lazy,-rpath,${SLURM_PLUGIN_DIR}
        LINK_LIBRARIES ${SLURM_PLUGIN_DIR}/job_submit_require_timelimit.so ${SLURM_FULL_LIBRARY}
        COMPILE_OUTPUT_VARIABLE log RUN_OUTPUT_VARIABLE SLURM_VERSION)
if(NOT compiled OR NOT ran EQUAL 0)
  message(FATAL_ERROR "Cannot read the release of ${SLURM_PLUGIN_DIR}:\n${log}${SLURM_VERSION}")
endif()

set(source_dir "${SLURM_SOURCE_DIR}")
if(NOT source_dir)
  set(source_dir ${PROJECT_SOURCE_DIR}/.deps/slurm-${SLURM_VERSION})
  set(build_dir ${source_dir})
endif()
if(NOT EXISTS ${build_dir}/config.h OR NOT EXISTS ${source_dir}/META)
  message(FATAL_ERROR "${source_dir} is not the configured source of Slurm ${SLURM_VERSION}. "
                      "Run tools/setup, or pass -DSLURM_SOURCE_DIR= (and -DSLURM_BUILD_DIR=).")
endif()
file(STRINGS ${source_dir}/META source_version REGEX "^[ \t]*Version:")
file(STRINGS ${build_dir}/config.h build_version REGEX "define SLURM_VERSION_STRING ")
foreach(line IN ITEMS "${source_version}" "${build_version}")
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${line}")
  if(NOT version VERSION_EQUAL SLURM_VERSION)
    message(FATAL_ERROR "The headers are Slurm ${version}, but Slurm ${SLURM_VERSION} is "
                        "installed (${source_dir} and ${SLURM_PLUGIN_DIR}).")
  endif()
endforeach()
# An upgrade of Slurm runs this check again.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SLURM_FULL_LIBRARY})

string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${SLURM_VERSION})
if(release VERSION_LESS oldest_known OR release VERSION_EQUAL 23.02)
  message(FATAL_ERROR "Slurm ${SLURM_VERSION} is not supported; see docs/install.md.")
elseif(release VERSION_GREATER newest_known)
  message(WARNING "Slurm ${SLURM_VERSION} is newer than ${newest_known}, the newest that Steward "
                  "knows. Run tests/run before you load it.")
endif()
message(STATUS "Slurm ${SLURM_VERSION}: ${SLURM_PLUGIN_DIR}, with headers from ${source_dir}")

add_library(Slurm::headers INTERFACE IMPORTED)
target_include_directories(Slurm::headers INTERFACE ${build_dir} ${source_dir})
add_library(Slurm::full SHARED IMPORTED)
set_target_properties(Slurm::full PROPERTIES IMPORTED_LOCATION ${SLURM_FULL_LIBRARY})
