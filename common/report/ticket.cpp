#include "report/ticket.hpp"

#include <algorithm>
#include <array>

namespace steward {
namespace {

struct Reason {
  std::string_view name;
  std::string_view kind;  ///< Of the blocker; empty if the job only waits for nodes.
  std::string_view meaning;
};

constexpr auto kReasons = std::to_array<Reason>({
    {"None", "", "the scheduler has not looked at it yet"},
    {"SchedDefer", "", "the scheduler has not looked at it yet"},
    {"Priority", "", "jobs of higher priority come first"},
    {"Resources", "", "it waits for nodes with enough room"},
    {"ReqNodeNotAvail", "", "nodes that it needs are down, drained or reserved"},
    {"NodeDown", "", "a node that it needs is down"},
    {"Constraints", "", "no node with the features that it asks for is free"},
    {"Cleaning", "", "it was requeued, and its last run is still ending"},
    {"JobHeldUser", "hold", "it was put on hold, and its user may release it"},
    {"JobHeldAdmin", "hold", "it was put on hold, and only an administrator may release it"},
    {"JobHoldMaxRequeue", "hold", "it was put on hold after too many requeues"},
    {"BadConstraints", "hold", "no node has the features that it asks for"},
    {"ReservationDeleted", "hold", "it was put on hold when its reservation was deleted"},
    {"Dependency", "dependency", "it waits for other jobs"},
    {"DependencyNeverSatisfied", "dependency", "it depends on a job that ended the wrong way"},
    {"BeginTime", "begin_time", "the time before which it may not start has not come"},
    {"JobArrayTaskLimit", "limit", "as many tasks of its array run as its % limit allows"},
    {"InvalidAccount", "limit", "its user no longer has its account"},
    {"InvalidQOS", "limit", "its account may no longer use its QOS"},
    {"AccountingPolicy", "limit", "a limit of its account or QOS is reached"},
    {"Licenses", "licenses", "it waits for licenses"},
    {"Reservation", "reservation", "its reservation has not begun, or has no room"},
    {"PartitionDown", "partition", "its partition is down"},
    {"PartitionInactive", "partition", "its partition is inactive"},
    {"PartitionTimeLimit", "partition", "it asks for more time than its partition allows"},
    {"PartitionNodeLimit", "partition", "its partition does not allow that number of nodes"},
    {"PartitionConfig", "partition", "it asks for more than its partition has or allows"},
    {"MaxMemPerLimit", "partition", "it asks for more memory than its partition allows"},
    {"AccountNotAllowed", "partition", "its partition is closed to its account"},
    {"QOSNotAllowed", "partition", "its partition is closed to its QOS"},
});

Reason reason_of(const QueueState& job, const Surroundings& around) {
  if (around.is_capped || job.reason_detail.find("ceiling") != std::string::npos)
    return {job.reason, "ceiling",
            "the other jobs of its guarantee have all that its ceiling allows"};
  if (job.reason_detail.find("guarantee") != std::string::npos)
    return {job.reason, "", "the idle nodes that suit it are kept for others' guarantees"};
  if (is_limit_reason(job.reason)) {
    return {job.reason, "limit",
            job.reason.starts_with("Assoc") ? "a limit of its account stops it"
                                            : "a limit of a QOS stops it"};
  }
  const auto* known = std::find_if(kReasons.begin(), kReasons.end(),
                                   [&](const Reason& reason) { return reason.name == job.reason; });
  return known != kReasons.end() ? *known : Reason{job.reason, "", ""};
}

class Finder {
 public:
  Finder(const QueueState& job, const NodeTable& nodes, const Surroundings& around)
      : job_(job), nodes_(nodes), around_(around) {}

  std::vector<Blocker> run(const std::string& id, const Reason& reason) {
    if (reason.kind == "hold") add("hold", hold_advice(id));
    if (!job_.dependency.empty()) add("dependency", dependency_advice(id));
    if (job_.eligible > around_.now) {
      add("begin_time", text("it may not start before {}", format_moment(job_.eligible)),
          job_.eligible);
    }
    if (reason.kind == "limit") add_limits();
    if (reason.kind == "ceiling") add("ceiling", "it can start once enough of those have ended");
    if (reason.kind == "licenses") add("licenses", text("it needs {}", printable(job_.licenses)));
    if (reason.kind == "partition")
      add("partition", "change the job with 'scontrol update job', or ask an administrator");
    if (reason.kind.empty() || reason.kind == "reservation") {
      add_reservations();
      add_arrivals();
      add_nodes();
    }
    // Slurm also counts a node that has not registered since the controller started.
    if (found_.empty() && job_.reason == "ReqNodeNotAvail" && !job_.reason_detail.empty())
      add("down_nodes", printable(job_.reason_detail));
    return std::move(found_);
  }

 private:
  void add(std::string_view kind, std::string detail, std::optional<UnixTime> until = {}) {
    found_.push_back({std::string(kind), std::move(detail), until});
  }

  [[nodiscard]] std::string names(const NodeSet& nodes) const {
    return printable(nodes_.hostlist(nodes));
  }

  [[nodiscard]] std::string hold_advice(const std::string& id) const {
    const std::string why = job_.reason_detail.empty() ? "" : printable(job_.reason_detail) + "; ";
    return text("{}{}'scontrol release {}' lets it go on", why,
                job_.reason == "JobHeldAdmin" ? "an administrator's " : "", id);
  }

  [[nodiscard]] std::string dependency_advice(const std::string& id) const {
    if (job_.reason != "DependencyNeverSatisfied") return printable(job_.dependency);
    return text("{}; cancel it, or run 'scontrol update job {} Dependency='",
                printable(job_.dependency), id);
  }

  void add_limits() {
    if (job_.reason == "JobArrayTaskLimit")
      return add("limit", text("the array may run {} at once", counted(job_.array_limit, "task")));
    if (!is_limit_reason(job_.reason))
      return add("limit", "change the job's account or QOS, or ask an administrator");
    const std::vector<Limit> limits = limits_behind(job_.reason, around_.limits);
    for (const Limit& limit : limits) add("limit", describe(limit));
    if (limits.empty()) add("limit", text("{}, whose figures you cannot see", job_.reason));
  }

  void add_reservations() {
    const TimeSpan run{around_.now, around_.now + around_.length.count() * 60};
    for (const Surroundings::Claim& reservation : around_.reservations) {
      const std::string name = printable(reservation.name);
      const NodeSet taken = reservation.nodes & around_.suitable;
      if (reservation.is_jobs_own && reservation.time.start > around_.now) {
        add("reservation", text("{} begins at {}", name, format_moment(reservation.time.start)),
            reservation.time.start);
      } else if (!reservation.is_jobs_own && !taken.empty() &&
                 reservation.time.within(run).seconds() > 0) {
        add("reservation",
            text("{} has {} {}{}", name, names(taken), describe(reservation.time),
                 reservation.time.start > around_.now ? ", before the job would end" : ""),
            reservation.time.end);
      }
    }
  }

  void add_arrivals() {
    for (const Surroundings::Claim& arrival : around_.arrivals) {
      add("purchase", text("{} gets {} on {}, before the job would end", arrival.name,
                           names(arrival.nodes), format_date(arrival.time.start, DayEdge::kStart)));
    }
  }

  void add_nodes() {
    if (around_.hides_nodes) return add("busy_nodes", "PrivateData hides the nodes' states");
    if (const NodeSet held = around_.held & around_.suitable; !held.empty()) {
      add("guarantee", text("idle, but held for others: {}", names(held)));
    } else if (job_.reason_detail.find("guarantee") != std::string::npos) {
      add("guarantee", printable(job_.reason_detail));
    }
    if (const NodeSet down = around_.down & around_.suitable; !down.empty())
      add("down_nodes", text("down or drained: {}", names(down)));
    const NodeSet busy = (around_.busy & around_.suitable) - around_.down;
    if (busy.empty()) return;
    const std::string count = text("{} of the {} for it {} in use ({})", busy.size(),
                                   counted(around_.suitable.size(), "node"),
                                   busy.size() == 1 ? "is" : "are", names(busy));
    if (around_.hides_jobs) return add("busy_nodes", count + "; PrivateData hides until when");
    add_busy(count, busy);
  }

  /// Tells when enough of the busy nodes will be wholly free, if their jobs run to their limits.
  void add_busy(const std::string& count, const NodeSet& busy) {
    std::vector<UnixTime> free_at(nodes_.index_limit(), around_.now);
    for (const Surroundings::Claim& job : around_.jobs) {
      job.nodes.for_each(
          [&](NodeIndex node) { free_at[node] = std::max(free_at[node], job.time.end); });
    }
    std::vector<NodeIndex> order = busy.indexes();
    std::stable_sort(order.begin(), order.end(),
                     [&](NodeIndex a, NodeIndex b) { return free_at[a] < free_at[b]; });
    const std::size_t idle = (around_.suitable - around_.busy - around_.down - around_.held).size();
    const std::size_t lacking = around_.nodes_needed - std::min(around_.nodes_needed, idle);
    order.resize(std::clamp<std::size_t>(lacking, 1, order.size()));
    NodeSet first;
    for (const NodeIndex node : order) first.insert(node);
    const UnixTime when = free_at[order.back()];
    add("busy_nodes", text("{}; {} will be free by {}", count, names(first), format_moment(when)),
        when);
  }

  const QueueState& job_;
  const NodeTable& nodes_;
  const Surroundings& around_;
  std::vector<Blocker> found_;
};

std::string outcome_of(const QueueState& job) {
  if (job.state == "RUNNING") {
    return text("it has run since {}, and may until {}", format_moment(job.start),
                format_moment(job.end));
  }
  if (job.state == "CONFIGURING") return "it has its nodes, which are still starting";
  if (job.state == "SUSPENDED") return "it was suspended, and keeps its nodes until it is resumed";
  if (job.state == "COMPLETING") return "it has ended, and its nodes are cleaning up";
  if (job.state == "TIMEOUT")
    return text("it reached its time limit at {}", format_moment(job.end));
  if (job.state == "PREEMPTED") return text("it gave way to another at {}", format_moment(job.end));
  return text("it ended at {}", format_moment(job.end));
}

}  // namespace

Ticket ticket_for(const std::string& id, const QueueState& job, const NodeTable& nodes,
                  const Surroundings& around) {
  if (!job.is_pending) return {outcome_of(job)};
  const Reason reason = reason_of(job, around);
  Ticket ticket{std::string(reason.meaning), Finder(job, nodes, around).run(id, reason)};
  if (ticket.meaning.empty())
    ticket.meaning = printable(job.reason_detail.empty() ? job.reason : job.reason_detail);
  if (job.start > 0) ticket.expected_start = job.start;
  return ticket;
}

}  // namespace steward
