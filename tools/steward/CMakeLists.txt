find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
# Only the text format is used. The CMake package would also ask for an HTTP server and client.
find_library(PROMETHEUS_LIBRARY prometheus-cpp-core REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp report/*.cpp simulate/*.cpp)
add_executable(steward ${sources})
target_link_libraries(steward PRIVATE steward_client steward_simulator CLI11::CLI11 nlohmann_json::nlohmann_json
                      ${PROMETHEUS_LIBRARY})
target_include_directories(steward PRIVATE .)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE bin_to_lib)
target_compile_definitions(steward PRIVATE STEWARD_PLUGINS_FROM_BIN="${bin_to_lib}/slurm-steward")
set_target_properties(steward PROPERTIES INSTALL_RPATH ${SLURM_PLUGIN_DIR}
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
# The CLI spends its time waiting for the controller, and its two libraries are slow to optimise.
target_compile_options(steward PRIVATE -Og -g1)
if(STEWARD_PCH)
  target_precompile_headers(steward PRIVATE <nlohmann/json.hpp> <filesystem> <iostream> <variant>)
endif()
install(TARGETS steward COMPONENT common)

set(monitoring ${PROJECT_SOURCE_DIR}/etc/monitoring)
configure_file(${monitoring}/steward-metrics.service.in steward-metrics.service @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/steward-metrics.service ${monitoring}/steward-metrics.timer
        DESTINATION lib/systemd/system COMPONENT common)
install(FILES ${monitoring}/steward-alerts.yaml DESTINATION ${CMAKE_INSTALL_DATADIR}/slurm-steward
        COMPONENT common)
