#pragma once

// Users, jobs and reports for the tests of `steward report`.

#include "report/account_tree.hpp"
#include "report/usage_meter.hpp"
#include "sites.hpp"

namespace steward {

inline constexpr TimeSpan kPeriod{1'800'000'000, 1'800'001'000};
enum ReportedUser : Uid { kPhysicist, kChemist, kDean, kEconomist, kGuest, kBoth, kGone };

inline const Identity* find_user(Uid uid) {
  static const std::vector<Identity> users{{kPhysicist, "phys", "", {"physics"}},
                                           {kChemist, "chem", "", {"chemistry"}},
                                           {kDean, "dean", "", {"science"}},
                                           {kEconomist, "econ", "", {"economics"}},
                                           {kGuest, "guest", "", {}},
                                           {kBoth, "both", "", {"economics", "physics"}},
                                           {kGone, "", "", {}}};
  return &users.at(uid);
}

/// Seconds into the period.
inline TimeSpan during(UnixTime from, UnixTime to) {
  return {kPeriod.start + from, kPeriod.start + to};
}

inline PastJob job_of(Uid uid, std::string_view nodes, std::uint64_t cpus, std::uint64_t gpus = 0,
                      TimeSpan ran = during(0, 1)) {
  return {.uid = uid,
          .waited = {ran.start, ran.start},
          .has_started = true,
          .ran = ran,
          .seconds = ran.seconds(),
          .nodes = nodes,
          .cpus = cpus,
          .gpus = gpus};
}

inline Chapter chapter_of(const Site& site) {
  return {kAlways, std::nullopt, [policy = site.policy] { return std::pair(policy, Roster()); }};
}

struct Reported {
  std::vector<Chapter> chapters;
  NodeEvents events = {};
  const Records* records = &no_records();
  bool has_gpus = true;
};

inline Usage usage_of(const Cluster& today, const Reported& reported,
                      const std::vector<PastJob>& jobs) {
  std::vector<std::pair<std::string, Tres>> sizes;
  for (const Chapter& chapter : reported.chapters) {
    if (chapter.record) std::ranges::copy(chapter.record->cluster.sizes, std::back_inserter(sizes));
  }
  const PastNodes nodes(today.nodes(), reported.events, sizes);
  const Past past{kPeriod,          &today,    &nodes,           reported.chapters,
                  reported.records, find_user, reported.has_gpus};
  UsageMeter meter(past);
  for (const PastJob& job : jobs) meter.add(job);
  return meter.finish();
}

inline Usage usage_of(const Site& site, const std::vector<PastJob>& jobs, bool has_gpus = true) {
  return usage_of(*site.cluster, {.chapters = {chapter_of(site)}, .has_gpus = has_gpus}, jobs);
}

/// Every figure of use that is not zero, such as "physics own 4".
inline std::string figures(const Usage& usage, std::string_view resource) {
  Names found;
  for (const OwnerUsage& owner : usage.owners) {
    const Use& use = owner.of(resource);
    for (const auto& [name, value] : {std::pair{"own", use.nodes.own},
                                      std::pair{"lent", use.nodes.lent},
                                      {"down", use.nodes.down},
                                      {"borrowed", use.borrowed},
                                      {"pool", use.pool}}) {
      if (value != 0) found.push_back(text("{} {} {}", owner.name, name, value));
    }
  }
  return join(found, ", ");
}

}  // namespace steward
