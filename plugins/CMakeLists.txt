steward_plugin(node_features_steward node_features controller "" common)
steward_plugin(job_submit_steward job_submit controller "" common)
steward_plugin(spank_steward spank spank "" common)

# The wrapper takes the stock plugin's name, in a folder that comes first in PluginDir. It depends
# on the stock plugin, so that Slurm finds there each symbol that we do not define.
steward_plugin(select_cons_tres select controller select controller)
target_link_options(select_cons_tres PRIVATE
  "SHELL:-Wl,--push-state,--no-as-needed ${SLURM_PLUGIN_DIR}/select_cons_tres.so -Wl,--pop-state"
  # Unlike a RUNPATH, an RPATH is searched before LD_LIBRARY_PATH.
  LINKER:--disable-new-dtags,-rpath,${SLURM_PLUGIN_DIR})
# Every host needs each folder of PluginDir, with or without the wrapper in it.
install(DIRECTORY DESTINATION ${CMAKE_INSTALL_LIBDIR}/slurm-steward/select COMPONENT common)
add_custom_target(plugins DEPENDS node_features_steward job_submit_steward spank_steward select_cons_tres)
