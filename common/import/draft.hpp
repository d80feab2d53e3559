#pragma once

#include <set>

#include "model/accounting.hpp"
#include "model/cluster.hpp"

// Drafts a policy for a cluster as it is. The draft only adopts partitions that the site has, so
// every job fares as it did, except that members gain their own nodes.

namespace steward {

/// It points into the cluster.
struct PolicyDraft {
  struct Entry {
    std::string name;
    const Partition* partition = nullptr;
    PreemptMode preempt = PreemptMode::kOff;  ///< For a class; the next likewise.
    std::string qos = {};
    Names accounts = {};  ///< For an owner whose partition only associations close.
  };
  /// A QOS or an account with a GrpTRES.
  struct Holder {
    std::string name;
    GroupLimit limit;
    Tres amount;
    Names lend_to = {};
  };
  std::vector<Entry> owners;
  std::vector<Holder> guarantees;
  std::vector<Entry> classes;
  const Partition* default_partition = nullptr;
  std::vector<const Partition*> pools;  ///< The default partition first. None without one.
  std::optional<Minutes> default_time;
  std::vector<const Partition*> overlaps;  ///< Open to all, over owners' nodes.
  std::vector<const Partition*> others;    ///< Nothing needs to be said of these.
  Names not_expressed;
};

/// `plugins` are the site's job_submit plugins, other than Steward's.
PolicyDraft draft_policy(const std::shared_ptr<const Cluster>& cluster, const Records& records,
                         const Names& plugins);

/// A name that the policy takes, as near to `word` as can be, and not yet among `taken`.
std::string entry_name(const std::string& word, std::set<std::string>& taken);

/// The draft as a steward.yaml, with comments.
std::string write_draft(const PolicyDraft& draft, const NodeTable& nodes);

}  // namespace steward
