find_library(CMOCKA_LIBRARY cmocka REQUIRED)

set(required "")
foreach(kind node_features job_submit select)
  file(GLOB loader ${source_dir}/src/interfaces/${kind}.c ${source_dir}/src/common/${kind}.c
       ${source_dir}/src/slurmctld/${kind}.c)
  file(STRINGS ${loader} names REGEX "^\t\"(${kind}_p_[a-z0-9_]+|plugin_id|job_submit|job_modify)\",?$")
  list(TRANSFORM names REPLACE ",?$" "")
  list(JOIN names ", " names)
  string(APPEND required "static const char* const ${kind}_symbols[] = {${names}, 0};\n")
endforeach()
file(CONFIGURE OUTPUT required.h CONTENT "${required}")

add_executable(plugins_test plugins_test.c)
target_include_directories(plugins_test SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(plugins_test PRIVATE Slurm::headers Slurm::full ${CMOCKA_LIBRARY} ${CMAKE_DL_LIBS})
add_test(NAME abi.plugins COMMAND plugins_test ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}/slurm-steward)
add_test(NAME abi.headers COMMAND ${BATS} ${CMAKE_CURRENT_SOURCE_DIR}/headers.bats)
set_tests_properties(abi.headers PROPERTIES ENVIRONMENT "INSTALLED=${SLURM_VERSION};SLURM_LIBRARY=${SLURM_FULL_LIBRARY}")
