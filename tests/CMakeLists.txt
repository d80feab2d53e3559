find_program(BATS bats REQUIRED)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support INTERFACE steward_slurm Slurm::full)

add_subdirectory(unit)
add_subdirectory(abi)
add_subdirectory(cluster)
add_subdirectory(simulator)
add_subdirectory(bench)
if(STEWARD_SANITIZE MATCHES fuzzer)
  add_subdirectory(fuzz)
endif()
