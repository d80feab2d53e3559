# Built by Clang with -DSTEWARD_SANITIZE=address,undefined,fuzzer-no-link.
foreach(name expression filter node_spec policy)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE test_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set(seeds ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  if(name STREQUAL policy)
    set(seeds ${PROJECT_SOURCE_DIR}/etc)
  endif()
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} -seed=1 -runs=20000 -close_fd_mask=2 -verbosity=0
                                   corpus/${name} ${seeds})
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz)
endforeach()
# The longest starts first, also in a new build folder, where CTest has no times to go by.
set_tests_properties(fuzz.policy PROPERTIES COST 100)
add_custom_target(fuzzers DEPENDS fuzz_expression fuzz_filter fuzz_node_spec fuzz_policy)
