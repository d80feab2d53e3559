find_package(benchmark REQUIRED)
add_executable(core_benchmarks core_benchmarks.cpp)
target_link_libraries(core_benchmarks PRIVATE test_support benchmark::benchmark)

foreach(side before after)
  add_library(job_submit_${side} MODULE clock.c)
  target_compile_definitions(job_submit_${side} PRIVATE SIDE="${side}")
  target_link_libraries(job_submit_${side} PRIVATE Slurm::headers)
  set_target_properties(job_submit_${side} PROPERTIES PREFIX "")
endforeach()

add_library(job_submit_heap MODULE heap.c)
target_link_libraries(job_submit_heap PRIVATE Slurm::headers)
set_target_properties(job_submit_heap PROPERTIES PREFIX "")
