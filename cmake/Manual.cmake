# Man pages, the manual, examples, the schema and bash completion.
find_program(SCDOC scdoc REQUIRED)
foreach(page steward.1 steward.yaml.5)
  set(source ${PROJECT_SOURCE_DIR}/docs/man/${page}.scd)
  add_custom_command(OUTPUT ${page} COMMAND ${SCDOC} < ${source} > ${page} DEPENDS ${source})
  add_custom_target(man_${page} ALL DEPENDS ${page})
  string(REGEX MATCH "[0-9]$" section ${page})
  install(FILES ${PROJECT_BINARY_DIR}/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section} COMPONENT common)
endforeach()

install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT common)
install(DIRECTORY docs TYPE DOC COMPONENT common PATTERN man EXCLUDE)
install(DIRECTORY etc TYPE DOC COMPONENT common FILES_MATCHING PATTERN *.yaml)
install(FILES docs/steward.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/slurm-steward COMPONENT common)
install(FILES tools/steward/completion.bash RENAME steward
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT common)
