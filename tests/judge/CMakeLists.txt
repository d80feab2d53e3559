find_package(nlohmann_json REQUIRED)

set(cli ${PROJECT_SOURCE_DIR}/tools/steward)
add_library(status_probe MODULE status_probe.cpp ${cli}/guarantee_status.cpp)
target_include_directories(status_probe PRIVATE ${cli})
target_link_libraries(status_probe PRIVATE steward_client nlohmann_json::nlohmann_json)
set_target_properties(status_probe PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY .. UNITY_BUILD ON)

add_library(footprint_probe MODULE footprint_probe.cpp)
target_link_libraries(footprint_probe PRIVATE steward_client steward_controller
                                              nlohmann_json::nlohmann_json)
set_target_properties(footprint_probe PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ..)

# They keep every core busy, which the tests in real time would feel.
add_test(NAME footprints COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run footprints)
add_test(NAME judge COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run)
set_tests_properties(judge footprints PROPERTIES LABELS judge TIMEOUT 900 RUN_SERIAL ON
                     ENVIRONMENT "STEWARD_BUILD=${PROJECT_BINARY_DIR};SLURM_BIN=${SLURM_BIN_DIR}")
