#include "report/traced_job.hpp"

#include "report/time_span.hpp"

namespace steward {
namespace {

constexpr std::uint64_t kLargestCount = 1'000'000'000;

/// The first of these columns that has a value.
std::string_view cell_in(const TableRow& row, std::initializer_list<std::string_view> columns) {
  for (const std::string_view column : columns) {
    if (const std::string* cell = lookup(row, column); cell != nullptr && !cell->empty())
      return *cell;
  }
  return {};
}

bool is_unknown(std::string_view cell) {
  return same_word(cell, "none") || same_word(cell, "unknown");
}

template <typename T>
Result<T> in_column(const char* column, Result<T> value) {
  if (!value) return fail("{}: {}", column, value.error().message);
  return value;
}

/// sacct shortens 2048 to 2K.
Result<std::uint64_t> count_of(std::string_view count) {
  std::optional<std::uint64_t> whole = parse_whole(count);
  if (!whole && !count.empty() && !is_digit(count.back())) {
    const std::size_t power = std::string_view("kmg").find(lower(count).back());
    const Result<double> amount = parse_decimal(count.substr(0, count.size() - 1));
    if (amount && *amount >= 0 && *amount < kLargestCount && power != std::string_view::npos)
      whole = static_cast<std::uint64_t>(*amount * static_cast<double>(1024 << (10 * power)));
  }
  if (!whole) return fail("'{}' is not a whole number", printable(count));
  return *whole;
}

Result<void> read_id(std::string_view id, TracedJob& job) {
  job.id = id;
  const std::size_t mark = id.find_first_of("_+");
  const auto number = parse_whole(id.substr(0, mark));
  const std::string_view rest = mark == std::string_view::npos ? "0" : id.substr(mark + 1);
  job.has_run = !rest.starts_with('[');
  const auto index = job.has_run ? parse_whole(rest) : 0;
  if (!number || !index || *index > kLargestCount)
    return fail("JobID: '{}' is not like 12, 12_3 or 12+0", printable(id));
  job.number = *number;
  if (mark != std::string_view::npos) (id[mark] == '_' ? job.task : job.component) = *index;
  return {};
}

Result<std::chrono::seconds> elapsed_of(const TableRow& row) {
  const std::string_view raw = cell_in(row, {"elapsedraw"});
  const std::string_view clock = cell_in(row, {"elapsed"});
  const std::size_t dash = clock.find('-');
  std::optional<std::uint64_t> seconds = parse_whole(raw);
  if (raw.empty()) {
    const auto days = dash == std::string_view::npos ? 0 : parse_whole(clock.substr(0, dash));
    const Result<std::chrono::seconds> rest = parse_seconds(clock.substr(dash + 1));
    if (days && *days < kLargestCount && rest && !clock.empty())
      seconds = *days * 86'400 + rest->count();
  }
  if (!seconds && raw.empty())
    return fail("Elapsed: '{}' is not like 1-02:30:00", printable(clock));
  if (!seconds) return fail("ElapsedRaw: '{}' is not a number of seconds", printable(raw));
  if (std::chrono::seconds(*seconds) > kLongestTrace)
    return fail("the job ran for more than 5 years");
  return std::chrono::seconds(*seconds);
}

bool shows_no_start(const TableRow& row) {
  const std::string state = lower(cell_in(row, {"state"}));
  const std::string* allocated = lookup(row, "alloctres");
  return is_unknown(cell_in(row, {"start"})) || state.starts_with("pending") ||
         state.starts_with("cancelled") || same_word(cell_in(row, {"nodelist"}), "None assigned") ||
         cell_in(row, {"ncpus", "alloccpus"}) == "0" ||
         (allocated != nullptr && allocated->empty());
}

Result<void> read_times(const TableRow& row, TracedJob::Request& request) {
  const auto submitted = in_column("Submit", parse_timestamp(cell_in(row, {"submit"})));
  if (!submitted) return failure_of(submitted);
  request.eligible = request.submitted = *submitted;
  if (const std::string_view cell = cell_in(row, {"eligible"});
      !cell.empty() && !is_unknown(cell)) {
    const auto eligible = in_column("Eligible", parse_timestamp(cell));
    if (!eligible) return failure_of(eligible);
    request.eligible = std::max(*submitted, *eligible);
  }
  const std::string_view limit = cell_in(row, {"timelimit", "timelimitraw"});
  if (same_word(limit, "Partition_Limit") || same_word(limit, "INVALID")) return {};
  return in_column("Timelimit", parse_time(limit)).map([&](Minutes time) {
    request.time_limit = time;
  });
}

using TresCells = std::map<std::string, std::uint64_t>;

Result<TresCells> tres_of(std::string_view list) {
  TresCells amounts;
  for (const std::string& item : split_list(list)) {
    const std::size_t equals = item.find('=');
    if (equals == std::string::npos) return fail("'{}' is not like cpu=4", printable(item));
    const std::string_view name = trim(std::string_view(item).substr(0, equals));
    const std::string_view amount = trim(std::string_view(item).substr(equals + 1));
    const std::size_t slash = std::min(name.find('/'), name.size());
    const std::string kind = lower(name.substr(0, slash));
    if (!has(Names{"cpu", "node", "mem", "gres", "license"}, kind)) continue;
    const Result<std::uint64_t> count = kind == "mem" ? parse_size(amount) : count_of(amount);
    if (!count) return failure_of(count);
    // A GPU's type and a licence are matched with their case.
    const std::size_t kept = kind == "gres" ? std::min(name.find(':'), name.size()) : slash;
    amounts[lower(name.substr(0, kept)) + std::string(name.substr(kept))] = *count;
  }
  return amounts;
}

/// Slurm counts `gres/gpu:a100` under `gres/gpu` too. The type that a job got need not be its wish.
void read_gres(const TresCells& got, const TresCells& asked, TracedSize& size) {
  Names licenses;
  std::map<std::string, std::uint64_t> typed;
  for (const auto& [name, count] : got.empty() ? asked : got) {
    if (name.starts_with("license/")) licenses.push_back(text("{}:{}", name.substr(8), count));
    if (!name.starts_with("gres/") || name == "gres/gpumem" || name == "gres/gpuutil" || count == 0)
      continue;
    const std::string plain = name.substr(5, name.find(':') - 5);
    if (name.find(':') == std::string::npos)
      size.gres[plain] = count;
    else
      typed[plain] += count;
  }
  size.gres.merge(typed);
  std::map<std::string, std::uint64_t> wishes;
  for (const auto& [name, count] : asked) {
    const std::size_t colon = name.find(':');
    if (!name.starts_with("gres/") || colon == std::string::npos) continue;
    size.gres.erase(name.substr(5, colon - 5));
    wishes[name.substr(5)] = std::max(count, got.contains(name) ? got.at(name) : 0);
  }
  size.gres.merge(wishes);
  size.licenses = join(licenses);
}

/// Before Slurm 21.08 a size ends with `n` or `c`, for each node or CPU.
Result<Mebibytes> asked_memory(std::string_view cell, const TracedSize& size) {
  if (cell.empty() || cell.ends_with('?')) return 0;
  const char last = lower(cell).back();
  const std::uint64_t factor = last == 'n' ? size.nodes : last == 'c' ? size.cpus : 1;
  if (last == 'n' || last == 'c') cell.remove_suffix(1);
  return in_column("ReqMem", parse_size(cell)).map([&](Mebibytes each) { return each * factor; });
}

Result<TracedSize> size_of(const TableRow& row) {
  const auto got = in_column("AllocTRES", tres_of(cell_in(row, {"alloctres", "tres"})));
  const auto asked = in_column("ReqTRES", tres_of(cell_in(row, {"reqtres"})));
  if (!got || !asked) return failure_of(got ? asked : got);
  const auto amount = [&](const char* name, std::string_view cell) -> Result<std::uint64_t> {
    if (got->contains(name)) return got->at(name);
    return !cell.empty() ? count_of(cell) : asked->contains(name) ? asked->at(name) : 0;
  };
  const auto nodes = in_column("NNodes", amount("node", cell_in(row, {"nnodes", "allocnodes"})));
  const auto cpus = in_column("NCPUS", amount("cpu", cell_in(row, {"ncpus", "alloccpus"})));
  if (!nodes || !cpus) return failure_of(nodes ? cpus : nodes);
  if (*cpus == 0 || *cpus > kLargestCount || *nodes > *cpus)
    return fail("no job has {} on {}", counted(*cpus, "CPU"), counted(*nodes, "node"));
  TracedSize size{*nodes, *cpus, amount("mem", "").value_or(0)};
  if (size.memory == 0) {
    const Result<Mebibytes> memory = asked_memory(cell_in(row, {"reqmem"}), size);
    if (!memory) return failure_of(memory);
    size.memory = *memory;
  }
  read_gres(*got, *asked, size);
  if (size.licenses.empty()) size.licenses = cell_in(row, {"licenses"});
  // Without -N, a job asks for one node, and gets as many as it needs.
  if (asked->contains("node") && asked->at("node") < size.nodes && size.gres.empty())
    size.nodes = 0;
  size.may_have_named_no_nodes =
      asked->contains("node") && asked->at("node") == 1 && size.gres.empty();
  return size;
}

void read_names(const TableRow& row, TracedJob::Request& request) {
  request.account = lower(cell_in(row, {"account"}));
  request.partition = cell_in(row, {"partition"});
  request.qos = lower(cell_in(row, {"qos"}));
  request.name = cell_in(row, {"jobname"});
  request.constraint = cell_in(row, {"constraints"});
  request.reservation = cell_in(row, {"reservation"});
  request.comment = cell_in(row, {"comment"});
  request.work_dir = cell_in(row, {"workdir"});
  request.command_line = cell_in(row, {"submitline"});
}

}  // namespace

Result<void> check_job_columns(const TableHeader& header) {
  const auto has_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](auto name) { return header.has_column(name); });
  };
  Names lacking;
  if (!has_any({"jobid", "jobidraw"})) lacking.emplace_back("JobID");
  if (!has_any({"user"})) lacking.emplace_back("User");
  if (!has_any({"submit"})) lacking.emplace_back("Submit");
  if (!has_any({"elapsedraw", "elapsed"})) lacking.emplace_back("ElapsedRaw or Elapsed");
  if (!has_any({"timelimit", "timelimitraw"})) lacking.emplace_back("Timelimit");
  if (!has_any({"alloctres", "reqtres", "tres"}) &&
      !(has_any({"nnodes", "allocnodes"}) && has_any({"ncpus", "alloccpus"})))
    lacking.emplace_back("AllocTRES, or NNodes and NCPUS");
  if (lacking.empty()) return {};
  return fail("the header lacks {}", join(lacking, "; "));
}

Result<std::optional<TracedJob>> traced_job_of(const TableRow& row) {
  const std::string_view id = cell_in(row, {"jobid", "jobidraw"});
  // Several runs of sacct may have written to one file, each with its header.
  if (same_word(id, "JobID") || same_word(id, "JobIDRaw")) return std::nullopt;
  TracedJob job;
  if (const auto read = read_id(id.substr(0, id.find('.')), job); !read) return failure_of(read);
  job.request.user = cell_in(row, {"user"});
  if (id.ends_with(".0") && !job.request.user.empty())
    return fail("JobID: '{}' is a step, but only a job has a User; write it without .0",
                printable(id));
  if (id.find('.') != std::string_view::npos) return std::nullopt;
  if (job.request.user.empty()) return fail("User is empty");
  const Result<std::chrono::seconds> elapsed = elapsed_of(row);
  if (!elapsed) return failure_of(elapsed);
  job.elapsed = *elapsed;
  job.has_run = job.has_run && (elapsed->count() > 0 || !shows_no_start(row));
  if (!job.has_run) return job;
  if (const auto read = read_times(row, job.request); !read) return failure_of(read);
  Result<TracedSize> size = size_of(row);
  if (!size) return failure_of(size);
  job.request.size = std::move(*size);
  read_names(row, job.request);
  return job;
}

}  // namespace steward
