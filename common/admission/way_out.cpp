#include "admission/way_out.hpp"

#include "limits/gates.hpp"
#include "routing/route.hpp"
#include "site/tiers.hpp"

namespace steward {
namespace {

/// Of a user's accounts, and of an association's QOSs.
constexpr std::size_t kMostTried = 16;
constexpr std::size_t kMostHints = 3;

class Search {
 public:
  /// `job` is the request's, with its names looked up and the rules' changes.
  Search(const Site& site, const Request& request, const Job& job, Admit admit)
      : site_(site), request_(request), records_(*request.records), job_(job), admit_(admit) {}

  /// The options, of which any one would do.
  [[nodiscard]] Names options(const std::string& id) const {
    Names ways;
    add_other("account", &Job::account, records_.accounts_of(job_), ways);
    if (!request_.job.qos.empty() && route_with([](Job& job) { job.qos.clear(); })) {
      ways.emplace_back("drop --qos");
    } else {
      add_other("qos", &Job::qos, records_.association(job_, "").value_or(Association()).qos, ways);
    }
    const bool is_outsider = ways.empty() && (id == "not_a_member" || id == "guest_time") &&
                             request_.job.partitions.empty();
    add_time_and_partition(id, ways);
    if (is_outsider) ways.emplace_back("ask to join an owner's group or account");
    return ways;
  }

  /// The partitions that routing never chooses, but that would take the job.
  [[nodiscard]] Names other_partitions() const {
    Names open;
    const Fit fit(site_, job_);
    const Gates gates(fit, records_, job_.qos);
    for (const Partition& partition : site_.cluster->partitions()) {
      const ManagedPartition* managed = site_.managed_named(partition.name);
      const bool is_class = managed != nullptr && managed->job_class != nullptr;
      if (fit.problem() || open.size() == kMostHints || partition.is_hidden ||
          (managed != nullptr && !is_class) || gates.closed(partition, job_.time_limit) ||
          !fit.test(partition, job_.time_limit.value_or(kUnlimited)) ||
          !route_with([&](Job& job) { job.partitions = {partition.name}; }))
        continue;
      open.push_back(partition.name + (is_class || can_be_preempted(*site_.cluster, partition)
                                           ? " (preemptible)"
                                           : ""));
    }
    return open;
  }

 private:
  /// Nothing unless the job so changed would be accepted, and could start.
  template <typename Change>
  [[nodiscard]] std::optional<Routed> route_with(Change change) const {
    Request request = request_;
    request.wants_trace = request.wants_details = false;
    change(request.job);
    Admission admission = admit_(site_, request);
    if (admission.refusal) return std::nullopt;
    const Fit fit(site_, admission.job);
    const auto suits = [&](const Partition* partition) {
      return !why_unsuited(fit, records_, admission.route, *partition);
    };
    if (std::ranges::none_of(admission.route.partitions, suits)) return std::nullopt;
    return std::move(admission.route);
  }

  void add_other(std::string_view option, std::string Job::*field, Names values,
                 Names& ways) const {
    values.resize(std::min(values.size(), kMostTried));
    for (const std::string& value : values) {
      if (value == job_.*field || !route_with([&](Job& job) {
            job.*field = value;
            job.may_replace_qos = job.may_replace_qos && field != &Job::qos;
          }))
        continue;
      return ways.push_back(text("add --{}={}", option, printable(value)));
    }
  }

  void add_time_and_partition(const std::string& id, Names& ways) const {
    const auto shorten = [](Job& job) {
      job.time_limit = Minutes(1);
      job.time_min.reset();
    };
    const bool has_time = request_.job.time_limit || request_.job.time_min;
    const bool is_named = !request_.job.partitions.empty();
    const bool is_too_long = has_time && route_with(shorten);
    if (is_too_long)
      ways.emplace_back(id == "member_time" ? "lower --time or split the job" : "lower --time");
    const auto routed =
        is_named ? route_with([](Job& job) { job.partitions.clear(); }) : std::nullopt;
    if (routed) {
      const ManagedPartition* named = site_.managed_named(request_.job.partitions.front());
      const bool is_guest =
          id == "not_open" &&
          std::ranges::any_of(site_.guests, [&](const ManagedPartition* guests) {
            return has(routed->partitions, &guests->partition()) &&
                   (named == nullptr || guests->wanted.nodes.intersects(named->wanted.nodes));
          });
      ways.emplace_back(is_guest ? "drop --partition, and the job may run there as a guest"
                                 : "drop --partition");
    } else if (is_named && has_time && !is_too_long && route_with([&](Job& job) {
                 shorten(job);
                 job.partitions.clear();
               })) {
      ways.emplace_back("drop --partition and lower --time");
    }
  }

  const Site& site_;
  const Request& request_;
  const Records& records_;
  const Job& job_;
  Admit admit_;
};

}  // namespace

void add_way_out(const Site& site, const Request& request, Admission& admission, Admit admit) {
  if (!admission.refusal) return;
  Refused& refused = *admission.refusal;
  const Search search(site, request, admission.job, admit);
  const auto advise = [&](const std::string& advice) {
    const bool has_advice = refused.reason.find("; ") != std::string::npos;
    refused.reason += text("; {}{}", has_advice ? "or " : "", advice);
  };
  const Names options = search.options(refused.id);
  if (!options.empty()) advise(join(options, " or "));
  const Names others =
      request.job.partitions.empty() || options.empty() ? search.other_partitions() : Names();
  if (!others.empty()) advise("name a partition that takes it: " + join(others, ", "));
}

}  // namespace steward
