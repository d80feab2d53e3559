# steward_plugin(NAME FOLDER LIBRARY SUBDIR COMPONENT) builds FOLDER/plugin.cpp as NAME.so. It exports
# what FOLDER/exports.map lists, and lands in lib/slurm-steward/SUBDIR of the build and the prefix.
function(steward_plugin name folder library subdir component)
  add_library(${name} MODULE ${folder}/plugin.cpp)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  set(place ${CMAKE_INSTALL_LIBDIR}/slurm-steward/${subdir})
  set_target_properties(${name} PROPERTIES PREFIX "" LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${place})
  # Lazy: clients load plugins too, and lack the controller's functions.
  # nodelete: our threads outlive fini().
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports},-z,lazy,-z,nodelete)
  target_link_libraries(${name} PRIVATE steward_${library})
  install(TARGETS ${name} DESTINATION ${place} COMPONENT ${component})
endfunction()
