#include "simulate/trace.hpp"

#include <deque>

#include "report/past_request.hpp"
#include "report/traced_job.hpp"
#include "simulator/json.hpp"

namespace steward {
namespace {

/// Where a job's line is in the copy of the file. The parts of one submission sort together.
struct IndexEntry {
  UnixTime submitted = 0;
  std::uint64_t number = 0;
  std::int64_t offset = 0;
};

std::uint64_t divided_up(std::uint64_t total, std::uint64_t parts) {
  return (total + parts - 1) / parts;
}

/// Of the partition's nodes, or of all.
std::uint64_t fewest_threads(const Cluster& cluster, const Partition* partition) {
  const NodeTable& nodes = cluster.nodes();
  double fewest = 0;
  for (const NodeIndex node : (partition != nullptr ? partition->nodes : nodes.all()).indexes()) {
    const auto threads = static_cast<double>(nodes.kind_of(node).threads_per_core);
    fewest = fewest == 0 ? threads : std::min(fewest, threads);
  }
  return std::max<std::uint64_t>(static_cast<std::uint64_t>(fewest), 1);
}

/// A task for each core, so that Slurm has nothing to round up. Only one node's memory is surely
/// per node.
void add_size(const TracedSize& size, std::uint64_t threads, Json& options) {
  const bool has_cores =
      threads > 1 && size.cpus % threads == 0 && size.cpus / threads >= size.nodes;
  options["ntasks"] = has_cores ? size.cpus / threads : size.cpus;
  if (has_cores) options["cpus_per_task"] = threads;
  if (size.nodes != 0) options["nodes"] = size.nodes;
  if (size.memory != 0)
    options[size.nodes == 1 ? "mem" : "mem_per_cpu"] =
        std::max<Mebibytes>(1, size.memory / (size.nodes == 1 ? 1 : size.cpus));
  Names per_job;
  Names per_node;
  for (const auto& [name, count] : size.gres) {
    const std::uint64_t nodes = std::max<std::uint64_t>(size.nodes, 1);
    if ((name == "gpu" || name.starts_with("gpu:")) && (size.nodes == 0 || count % nodes != 0)) {
      per_job.push_back(text("{}:{}", name, count).substr(4));
    } else {
      per_node.push_back(text("{}:{}", name, divided_up(count, nodes)));
    }
  }
  if (!per_job.empty()) options["gpus"] = join(per_job);
  if (!per_node.empty()) options["gres"] = join(per_node);
}

class TraceWriter {
 public:
  TraceWriter(SimulationInputs& inputs, const Cluster& cluster, const std::filesystem::path& folder)
      : inputs_(inputs),
        cluster_(cluster),
        copy_(folder / "rows", std::ios::in | std::ios::out | std::ios::trunc),
        output_(folder / "jobs.jsonl"),
        running_(folder / "running.jsonl") {
    for (const ClusterEvent& event : inputs.events) {
      if (const std::string* name = lookup(event.reservation.texts, "name"))
        reservations_.insert(*name);
    }
    if (inputs.history) submitters_ = inputs.history->submitters;
  }

  Result<void> read() {
    LineReader lines(inputs_.jobs, inputs_.jobs_name);
    for (;;) {
      const auto line = lines.next();
      if (!line) return failure_of(line);
      if (!*line) break;
      if (const Result<void> taken = take(**line); !taken)
        return lines.fault(taken.error().message);
    }
    if (index_.empty()) return fail("{} has no job that ran", inputs_.jobs_name);
    std::ranges::sort(index_, {}, [](const IndexEntry& entry) {
      return std::tie(entry.submitted, entry.number, entry.offset);
    });
    return {};
  }

  Result<JobTrace> write() {
    std::vector<TracedJob> together;
    std::string line;
    for (const IndexEntry& entry : index_) {
      if (!std::getline(copy_.seekg(entry.offset), line)) break;
      TracedJob job = header_->row_of(line).and_then(traced_job_of).value().value();
      if (!together.empty() && (job.number != together.front().number ||
                                job.request.submitted != together.front().request.submitted))
        write_submissions(std::exchange(together, {}));
      together.push_back(std::move(job));
    }
    write_submissions(std::move(together));
    if (inputs_.history) write_running(*inputs_.history);
    trace_.submitters = submitters_.all();
    if (!copy_ || !output_.flush() || !running_.flush())
      return fail("cannot write to the temporary folder: {}",
                  std::generic_category().message(errno));
    if (never_ran_.count() > 0)
      inputs_.notes.push_back(
          text("Left out, since they never ran and so have no length: {}.", never_ran_.describe()));
    if (unreserved_.count() > 0)
      inputs_.notes.push_back(
          text("Simulated outside their reservations, which {}: {}.",
               inputs_.history ? "cannot be made again" : "--events does not make",
               unreserved_.describe()));
    return std::move(trace_);
  }

 private:
  Result<void> take(std::string_view line) {
    if (!header_) {
      return TableHeader::parse(line).and_then(
          [&](const TableHeader& header) { return check_job_columns(header_.emplace(header)); });
    }
    const Result<std::optional<TracedJob>> job = header_->row_of(line).and_then(traced_job_of);
    if (!job) return failure_of(job);
    if (!*job) return {};
    if (!job.value()->has_run) {
      never_ran_.add(job.value()->id);
      return {};
    }
    const TracedJob::Request& request = job.value()->request;
    if (request.size.nodes == 0 && request.size.may_have_named_no_nodes && !request.name.empty())
      spreading_.emplace(request.user, request.name);
    TimeSpan& span = trace_.submissions;
    span = index_.empty() ? TimeSpan{request.submitted, request.eligible}
                          : TimeSpan{std::min(span.start, request.submitted),
                                     std::max(span.end, request.eligible)};
    if (span.seconds() > kLongestTrace.count())
      return fail("the jobs reach {}, which is more than 5 years", describe(span));
    index_.push_back({request.submitted, job.value()->number, copied_});
    copy_ << line << '\n';
    copied_ += static_cast<std::int64_t>(line.size()) + 1;
    return {};
  }

  /// For rows with one number and one time of submission.
  void write_submissions(std::vector<TracedJob> rows) {
    // sacct prints a job in each period that it touches. The last of those has its whole length.
    std::ranges::stable_sort(rows, std::greater(), &TracedJob::elapsed);
    std::set<std::string> seen;
    std::erase_if(rows, [&](const TracedJob& row) { return !seen.insert(row.id).second; });
    std::ranges::stable_sort(rows, {}, [](const TracedJob& row) {
      return std::tie(row.component, row.request.eligible, row.task);
    });
    for (auto first = rows.begin(); first != rows.end();) {
      const auto last =
          std::adjacent_find(first, rows.end(), [](const TracedJob& a, const TracedJob& b) {
            const bool are_components = a.component && b.component && a.component != b.component;
            return !are_components &&
                   !(a.task && b.task && a.task != b.task && a.request == b.request);
          });
      const auto end = last == rows.end() ? last : last + 1;
      write_submission({first, end});
      first = end;
    }
  }

  void write_submission(std::span<const TracedJob> rows) {
    const TracedJob& first = rows.front();
    const TracedJob::Request& request = first.request;
    const JobTag tag{first.component ? std::to_string(first.number) : first.id,
                     submitters_.index_of(request), first.task ? rows.size() : 1, request.eligible,
                     shape_of(request.size)};
    trace_.jobs += tag.jobs;
    Json job{{"at", request.submitted},
             {"tag", nlohmann::json(tag)},
             {"user", request.user},
             {"runs", first.elapsed.count()}};
    if (const UnixTime start = inputs_.history ? inputs_.history->period.start : kAlways;
        request.submitted < start) {
      job["at"] = start;
      if (request.eligible < start) job["queued_since"] = request.eligible;
    }
    for (const TracedJob& part : first.component ? rows : rows.first(1))
      job["parts"].push_back(options_of(part));
    if (first.task) {
      nlohmann::json runs;
      Names tasks;
      for (const TracedJob& task : rows)
        runs[tasks.emplace_back(std::to_string(*task.task))] = task.elapsed.count();
      job["runs"] = runs;
      job["array"] = join(tasks);
    }
    output_ << simulator::line_of(job);
  }

  void write_running(const SiteHistory& history) {
    trace_.period = trace_.submissions = history.period;
    for (const auto& [job, nodes, ran] : history.running) {
      const TracedJob::Request& request = job.request;
      Json options = options_of(job);
      for (const char* option : {"begin", "time", "partition", "constraint"}) options.erase(option);
      const JobTag tag{job.id,    submitters_.index_of(request), 1,
                       ran.start, shape_of(request.size),        true};
      Json line{{"tag", nlohmann::json(tag)},
                {"user", request.user},
                {"runs", ran.end - history.period.start},
                {"ends", ran.end},
                {"began", ran.start},
                {"nodes", nodes},
                {"partition", request.partition},
                {"minutes", request.time_limit.value_or(kUnlimited).count()},
                {"parts", Json::array({options})}};
      running_ << simulator::line_of(line);
    }
  }

  Json options_of(const TracedJob& job) {
    const TracedJob::Request& request = job.request;
    Json options = Json::object();
    const auto add = [&](const char* option, const std::string& value) {
      if (!value.empty()) options[option] = value;
    };
    const Partition* partition = cluster_.find_partition(request.partition);
    std::uint64_t& threads = threads_[partition];
    if (threads == 0) threads = fewest_threads(cluster_, partition);
    TracedSize size = request.size;
    if (size.may_have_named_no_nodes && spreading_.contains({request.user, request.name}) &&
        !typed_its_nodes(request.command_line))
      size.nodes = 0;
    add_size(size, threads, options);
    const bool is_routed = has(inputs_.routed_partitions, request.partition);
    if (named_its_partition(request.partition, request.command_line,
                            is_routed || (partition != nullptr && partition->is_default)))
      add("partition", request.partition);
    if (request.time_limit && (partition == nullptr ||
                               gave_its_time(request.time_limit, request.command_line, *partition)))
      options["time"] = request.time_limit->count();
    if (request.eligible >
        std::max(request.submitted, inputs_.history ? inputs_.history->period.start : kAlways))
      options["begin"] = request.eligible;
    if (reservations_.contains(request.reservation)) {
      add("reservation", request.reservation);
    } else if (!request.reservation.empty()) {
      unreserved_.add(job.id);
    }
    add("account", request.account);
    add("ran_with_qos", request.qos);
    add("name", request.name);
    add("constraint", request.constraint);
    add("licenses", request.size.licenses);
    add("comment", request.comment);
    add("chdir", request.work_dir);
    return options;
  }

  SimulationInputs& inputs_;
  const Cluster& cluster_;
  std::set<std::string> reservations_;
  /// The users and names of jobs that Slurm has spread. Their namesakes were free to spread too.
  std::set<std::pair<std::string, std::string>> spreading_;
  std::map<const Partition*, std::uint64_t> threads_;
  std::optional<TableHeader> header_;
  std::fstream copy_;
  std::int64_t copied_ = 0;
  std::deque<IndexEntry> index_;
  std::ofstream output_;
  std::ofstream running_;
  Submitters submitters_;
  JobTrace trace_;
  JobSample never_ran_;
  JobSample unreserved_;
};

}  // namespace

Result<JobTrace> write_trace(SimulationInputs& inputs, const Cluster& cluster,
                             const std::filesystem::path& folder) {
  TraceWriter writer(inputs, cluster, folder);
  return writer.read().and_then([&] { return writer.write(); });
}

}  // namespace steward
