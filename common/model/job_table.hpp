#pragma once

// The fields of a job, one to a row. Everything that handles fields is made from this table: the
// members of Job, the variables of rules, the keys of `expect`, the reader of Slurm's requests,
// records and messages, the reader of past jobs, and the writer.
//
//   TEXT(id, name, traits, member of Job, member of Slurm's)
//   COUNT(id, name, traits, member of ResourceRequest, member of Slurm's)
//   OWN(id, name, type, traits)                 Code of its own reads or works it out.
//   SHAPE(member of ResourceRequest, Slurm's)   Only the footprint reads it.
//
// Types and traits are explained in lang/job_fields.hpp. New rows go at the end.

// clang-format off
#define STEWARD_JOB_FIELDS(TEXT, COUNT, OWN, SHAPE)                                                          \
  OWN(kUser, "user", kText, kOfUser | kFromDirectory)                                                        \
  OWN(kUid, "uid", kNumber, kOfUser | kPlaces | kMayBeZero)                                                  \
  OWN(kGroups, "groups", kList, kOfUser | kFromDirectory)                                                    \
  OWN(kOwners, "owners", kList, kOfUser | kFromDirectory)                                                    \
  TEXT(kAccount, "account", kSets | kPlaces | kIsName | kLower, account, account)                            \
  TEXT(kQos, "qos", kSets | kPlaces | kIsName | kLower | kItems | kByQos, qos, qos)                          \
  OWN(kPartition, "partition", kText, kSets | kAdds | kPlaces | kIsName | kItems | kByPartition)             \
  OWN(kPartitionMaxTime, "partition.max_time", kTime, kIsNoOption | kByPartition)                            \
  OWN(kClass, "class", kText, kSets | kPlaces | kIsName)                                                     \
  OWN(kTime, "time", kTime, kSets | kPlaces | kIsLive)                                                       \
  COUNT(kNodes, "nodes", kSets | kPlaces | kBySize | kAddsUp, min_nodes, min_nodes)                          \
  COUNT(kMaxNodes, "max_nodes", kSets | kPlaces, max_nodes, max_nodes)                                       \
  COUNT(kTasks, "tasks", kSets | kPlaces | kBySize | kAddsUp, tasks, num_tasks)                              \
  COUNT(kTasksPerNode, "tasks_per_node", kSets | kPlaces | kBySize | kIsShort, tasks_per_node, ntasks_per_node) \
  COUNT(kCpus, "cpus", kPlaces | kBySize | kAddsUp, cpus, min_cpus)                                          \
  COUNT(kCpusPerTask, "cpus_per_task", kSets | kPlaces | kBySize | kIsShort, cpus_per_task, cpus_per_task)   \
  COUNT(kCpusPerNode, "cpus_per_node", kPlaces | kBySize | kIsShort, cpus_per_node, pn_min_cpus)             \
  COUNT(kThreadsPerCore, "threads_per_core", kSets | kPlaces | kIsShort, threads_per_core, threads_per_core) \
  OWN(kMemory, "memory", kSize, kSets | kPlaces | kBySize | kZeroMeansAll)                                   \
  OWN(kMemPerCpu, "mem_per_cpu", kSize, kSets | kPlaces | kBySize | kZeroMeansAll)                           \
  OWN(kGpus, "gpus", kNumber, kSets | kPlaces | kBySize | kAddsUp | kMayBeZero)                              \
  OWN(kGpusPerNode, "gpus_per_node", kNumber, kSets | kPlaces | kBySize | kMayBeZero)                        \
  OWN(kGpuType, "gpu_type", kText, kSets | kPlaces | kIsName | kLower | kItems | kByGpuType)                 \
  OWN(kExclusive, "exclusive", kBoolean, kSets | kPlaces)                                                    \
  OWN(kInteractive, "interactive", kBoolean, kIsFixed)                                                       \
  OWN(kRequeue, "requeue", kBoolean, kSets | kIsLive)                                                        \
  OWN(kArraySize, "array_size", kNumber, kIsFixed | kMayBeZero)                                              \
  TEXT(kName, "name", kSets | kIsLive, name, name)                                                           \
  TEXT(kComment, "comment", kSets | kIsLive, comment, comment)                                               \
  TEXT(kAdminComment, "admin_comment", kSets | kAdds, admin_comment, admin_comment)                          \
  TEXT(kWckey, "wckey", kSets | kLower, wckey, wckey)                                                        \
  TEXT(kConstraint, "constraint", kSets | kAdds | kPlaces | kIsName | kItems | kByPreference, features, features) \
  TEXT(kLicenses, "licenses", kSets | kAdds | kIsName | kItems | kCounts, licenses, licenses)                \
  TEXT(kReservation, "reservation", kSets | kPlaces | kIsName | kItems | kByReservation, reservation_name, reservation) \
  TEXT(kNodelist, "nodelist", kSets | kPlaces | kIsName | kItems, nodelist, req_nodes)                       \
  TEXT(kExclude, "exclude", kSets | kAdds | kPlaces | kIsName | kItems, exclude, exc_nodes)                  \
  TEXT(kWorkDir, "work_dir", kSets | kIsPath, work_dir, work_dir)                                            \
  TEXT(kOutput, "output", kSets | kIsPath | kIsPattern, output, std_out)                                     \
  TEXT(kError, "error", kSets | kIsPath | kIsPattern, error, std_err)                                        \
  TEXT(kMailUser, "mail_user", kSets | kIsLive | kIsName, mail_user, mail_user)                              \
  OWN(kWantsMail, "wants_mail", kBoolean, 0)                                                                 \
  OWN(kArgumentCount, "argument_count", kNumber, kIsFixed | kMayBeZero)                                      \
  OWN(kArgumentLength, "argument_length", kNumber, kIsFixed | kMayBeZero)                                    \
  OWN(kUpdating, "updating", kBoolean, kIsNoOption)                                                          \
  SHAPE(sockets_per_node, sockets_per_node)                                                                  \
  SHAPE(cores_per_socket, cores_per_socket)                                                                  \
  SHAPE(tasks_per_socket, ntasks_per_socket)                                                                 \
  SHAPE(tasks_per_core, ntasks_per_core)                                                                     \
  SHAPE(tasks_per_gpu, ntasks_per_tres)                                                                      \
  SHAPE(tmp_disk, pn_min_tmp_disk)                                                                           \
  OWN(kGres, "gres", kText, kPlaces | kItems | kCounts | kBySize | kAddsUp)                                  \
  OWN(kCpusPerGpu, "cpus_per_gpu", kNumber, kSets | kPlaces | kBySize | kIsShort)                            \
  OWN(kMemPerGpu, "mem_per_gpu", kSize, kSets | kPlaces | kBySize)                                           \
  OWN(kGpusPerJob, "gpus_per_job", kNumber, kSets | kPlaces | kMayBeZero)                                    \
  OWN(kGresFlags, "gres_flags", kText, kSets | kPlaces | kIsFixed | kIsName | kLower | kItems)               \
  OWN(kTimeMin, "time_min", kTime, kSets | kPlaces)                                                          \
  TEXT(kDependency, "dependency", kSets | kIsName | kItems, dependency, dependency)                          \
  TEXT(kNetwork, "network", kSets | kIsLive | kIsName | kItems, network, network)                            \
  COUNT(kSwitches, "switches", kSets, switches, req_switch)                                                  \
  TEXT(kClusterConstraint, "cluster_constraint", kSets | kIsName | kItems, cluster_constraint, cluster_features) \
  TEXT(kPrefer, "prefer", kSets | kPlaces | kIsName | kItems, prefer, prefer)                                \
  OWN(kSpank, "spank", kText, kIsFixed | kTexts)                                                             \
  OWN(kPrimaryGroup, "primary_group", kText, kOfUser | kFromDirectory)                                       \
  OWN(kHetComponent, "het_component", kNumber, kIsFixed | kMayBeZero)
// clang-format on

/// For the kinds of row that a use of the table passes over.
#define STEWARD_SKIP(...)
