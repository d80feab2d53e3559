file(GLOB core_sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/slurm/[^/]*$")
file(GLOB slurm_sources CONFIGURE_DEPENDS slurm/*.cpp)
file(GLOB client_sources CONFIGURE_DEPENDS slurm/client/*.cpp)
file(GLOB controller_sources CONFIGURE_DEPENDS slurm/controller/*.cpp slurm/select/*.cpp
     slurm/spank/*.cpp)

add_library(steward_core STATIC ${core_sources})
target_include_directories(steward_core PUBLIC .)
target_compile_definitions(steward_core PUBLIC STEWARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(steward_core PUBLIC tl::expected Threads::Threads ${YAML_LIBRARY})
target_include_directories(steward_core SYSTEM PUBLIC
                           $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

# The core and the adapter need each other: the adapter lends Slurm's parsers.
add_library(steward_slurm STATIC ${slurm_sources})
target_link_libraries(steward_slurm PUBLIC steward_core Slurm::headers)
target_link_libraries(steward_core INTERFACE steward_slurm)

add_library(steward_client STATIC ${client_sources})
target_link_libraries(steward_client PUBLIC steward_slurm Slurm::full)

add_library(steward_controller STATIC ${controller_sources})
target_link_libraries(steward_controller PUBLIC steward_slurm ${CMAKE_DL_LIBS})

if(STEWARD_PCH)
  target_precompile_headers(steward_core PRIVATE base/result.hpp base/strings.hpp base/units.hpp
                            base/thread.hpp <algorithm> <variant>)
  foreach(target steward_slurm steward_client steward_controller)
    target_precompile_headers(${target} REUSE_FROM steward_core)
  endforeach()
endif()
