find_package(nlohmann_json REQUIRED)

add_executable(drive drive.cpp)
target_link_libraries(drive PRIVATE steward_simulator Slurm::full)
set_target_properties(drive PROPERTIES RUNTIME_OUTPUT_DIRECTORY ..)

add_library(escapes MODULE escapes.c)
set_target_properties(escapes PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ..)
