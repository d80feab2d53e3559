#include "site/conf_lines.hpp"

#include "site/layout.hpp"
#include "site/open_nodes.hpp"
#include "site/prices.hpp"

namespace steward {
namespace {

/// A site's partitions often differ in the later settings, and a job fares as well without them.
constexpr std::size_t kLastDisputed = inherited_index("MaxCPUsPerSocket");
constexpr std::size_t kWeights = inherited_index("TRESBillingWeights");
constexpr std::size_t kJobFactor = inherited_index("PriorityJobFactor");

/// The `Exclusive` of 26.05 stands for three older settings.
bool decides(const Setting& option, std::string_view name) {
  return setting_name(option.key) == name ||
         (option.key == "Exclusive" && (name == "OverSubscribe" || name.starts_with("Exclusive")));
}

/// On one tier, Slurm would then try the owners' nodes before the pool.
bool outranks_a_pool(const Site& site, const Setting& factor) {
  return std::ranges::any_of(site.pools, [&](const Partition* pool) {
    return parse_whole(factor.value) > parse_whole(pool->settings[kJobFactor].value).value_or(1);
  });
}

std::string describe(const Partition& partition, std::size_t setting) {
  const Setting& value = partition.settings.at(setting);
  return text("{} has {}", partition.name,
              value.key.empty() ? "none" : text("{}={}", value.key, printable(value.value)));
}

}  // namespace

ConfLines::ConfLines(const Site& site) : site_(site) {
  for (const Partition& partition : site.cluster->partitions()) {
    if (!site.is_sites_own(partition) || has(site.policy->ignored_partitions, partition.name))
      continue;
    // A preemptible partition is often cheaper, or limited, on purpose.
    const ManagedPartition* managed = site.managed_named(partition.name);
    if (managed == nullptr || managed->job_class == nullptr) sources_.push_back(&partition);
  }
}

Inheritance ConfLines::inheritance_of(const ManagedPartition& managed) const {
  const std::vector<Setting> options = options_for(*site_.policy, managed.wanted.name);
  std::vector<const Partition*> sources = sources_;
  const std::vector<const Partition*> followed = followed_by(site_, managed);
  const NodeSet nodes = managed.reach();
  std::erase_if(sources, [&](const Partition* p) {
    return !p->nodes.intersects(nodes) && !has(followed, p);
  });
  if (&managed == site_.spare) sources = {site_.pools.front()};
  const bool is_for_guests = !managed.is_owners() && &managed != site_.spare;
  Inheritance inheritance;
  for (std::size_t i = 0; i < kInheritedSettings.size(); ++i) {
    if (std::ranges::any_of(
            options, [&](const Setting& option) { return decides(option, kInheritedSettings[i]); }))
      continue;
    auto weights = i == kWeights && is_for_guests ? guest_weights(site_, sources) : std::nullopt;
    if (weights) {
      inheritance.settings.push_back({std::string(kInheritedSettings[i]), std::move(*weights)});
      continue;
    }
    if (sources.empty()) continue;
    const Setting& first = sources.front()->settings[i];
    const auto other = std::find_if(sources.begin(), sources.end(),
                                    [&](const Partition* p) { return p->settings[i] != first; });
    if (other != sources.end()) {
      if (i > kLastDisputed) continue;
      inheritance.disputes.push_back(
          text("partition {} gets no {}, since the site's partitions over its nodes differ: {}, "
               "and {}; decide in partition_options",
               managed.wanted.name, first.key.empty() ? (*other)->settings[i].key : first.key,
               describe(*sources.front(), i), describe(**other, i)));
    } else if (!first.key.empty() &&
               !(i == kJobFactor && is_for_guests && outranks_a_pool(site_, first))) {
      inheritance.settings.push_back(first);
    }
  }
  for (const Setting& option : options) {
    if (!option.value.empty()) inheritance.settings.push_back(option);
  }
  return inheritance;
}

// slurm.conf takes `#` for a comment and `\` for an escape, inside quotes too.
std::string conf_value(const std::string& value) {
  std::string escaped;
  for (const char c : value) {
    if (c == '#' || c == '\\') escaped += '\\';
    escaped += c;
  }
  const bool is_plain =
      !value.empty() && std::none_of(value.begin(), value.end(),
                                     [](unsigned char c) { return c <= ' ' || c >= 0x80; });
  return is_plain ? escaped : '"' + escaped + '"';
}

std::string ConfLines::line_of(const ManagedPartition& managed) const {
  const Partition& wanted = managed.wanted;
  std::vector<Setting> settings{{"PartitionName", wanted.name},
                                {"Nodes", nodes_setting(site_, managed)}};
  const auto add_if = [&](bool is_set, const std::string& key, std::string value) {
    if (is_set) settings.push_back({key, std::move(value)});
  };
  for (const Setting& gate : gate_settings(wanted))
    add_if(!gate.value.empty(), gate.key, gate.value);
  settings.push_back({"MaxTime", format_time(wanted.max_time)});
  add_if(wanted.default_time.has_value(), "DefaultTime",
         format_time(wanted.default_time.value_or(kUnlimited)));
  settings.push_back({"PriorityTier", std::to_string(wanted.tier)});
  // Also where nothing preempts yet, so that turning preemption on later harms no job.
  settings.push_back({"PreemptMode", std::string(name_of(wanted.preempt_mode))});
  add_if(wanted.grace.count() > 0, "GraceTime", std::to_string(wanted.grace.count()));
  add_if(wanted.is_default, "Default", "YES");
  add_if(!wanted.takes_jobs || !wanted.starts_jobs, "State", wanted.state());
  Inheritance inheritance = inheritance_of(managed);
  for (Setting& more : inheritance.settings) {
    const auto known = std::find_if(settings.begin(), settings.end(),
                                    [&](const Setting& s) { return s.key == more.key; });
    // The layout has worked the gates among the options into its own.
    if (access_from(more) && known != settings.end()) continue;
    if (known == settings.end()) {
      settings.push_back(std::move(more));
    } else if (more.key != "PreemptMode") {
      *known = std::move(more);
    }
  }
  Names words;
  for (const Setting& setting : settings)
    words.push_back(setting.key + "=" + conf_value(setting.value));
  return join(words, " ");
}

}  // namespace steward
