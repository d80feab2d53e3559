add_subdirectory(cluster)
