#include "slurm/client/sbatch.hpp"

#include <getopt.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/slurm_syntax.hpp"
#include "lang/batch_script.hpp"
#include "rules/job_lists.hpp"
#include "slurm/jobs.hpp"

extern "C" {
#include <src/common/proc_args.h>
#include <src/common/slurm_opt.h>
#include <src/common/slurm_resource_info.h>
#if STEWARD_SLURM_SINCE(23, 11)
#include <src/common/spank.h>
#include <src/interfaces/gres.h>
#else
#include <src/common/gres.h>
#include <src/common/plugstack.h>
#endif
}

namespace steward {
namespace {

namespace fs = std::filesystem;

/// Above all of Slurm's.
constexpr int kFirstOwnOption = 0x10000;

bool is_parsing = false;

/// Times and sizes may be spelt as in the policy.
std::string in_slurms_spelling(int code, const std::string& value) {
  if (code == 't' || code == LONG_OPT_TIME_MIN)
    return parse_time(value).map(format_time).value_or(value);
  if (code != LONG_OPT_MEM && code != LONG_OPT_MEM_PER_CPU && code != LONG_OPT_MEM_PER_GPU)
    return value;
  return parse_size(value).map([](Mebibytes size) { return text("{}M", size); }).value_or(value);
}

/// The site's SPANK plugins add their options, as in sbatch. A host may lack them.
int load_spank_options() {
  if (spank_init_allocator() == 0) return 0;
  assign(slurm_conf.plugstack, "/dev/null");
  return spank_init_allocator();
}

std::vector<Setting> given_spank_options() {
  std::vector<Setting> options;
  std::array<char*, 3> parts{};
  for (void* state = nullptr;
       spank_option_get_next_set(parts.data(), &parts[1], &parts[2], &state);) {
    const std::string_view value = view(parts[2]);
    options.push_back({spank_key(text("{}.{}", parts[0], parts[1])),
                       std::string(value == "set" ? "true" : value)});
    for (char*& part : parts) xfree(part);
  }
  return options;
}

class Parser {
 public:
  Parser() {
    opt_.sbatch_opt = &batch_;
    char* letters = nullptr;
    option* table = slurm_option_table_create(&opt_, &letters);
    for (std::size_t i = 0; i < kJobOptions.size(); ++i)
      options_.push_back(
          {kJobOptions[i].name, required_argument, nullptr, kFirstOwnOption + static_cast<int>(i)});
    for (const option* entry = table; entry->name != nullptr; ++entry) options_.push_back(*entry);
    slurm_option_table_destroy(table);
    letters_ = "+:" + std::string(view(letters).substr(1));
    xfree(letters);
    options_.push_back({});
    slurm_reset_all_options(&opt_, true);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { slurm_free_options_members(&opt_); }

  enum class Source { kNone, kScript, kCommandLine };

  /// Gives the words after the options.
  Result<Names> read(Names words, Source source) {
    words.insert(words.begin(), "sbatch");
    std::vector<char*> argv;
    for (std::string& word : words) argv.push_back(word.data());
    optind = opterr = 0;
    for (int at = 1;; at = optind) {
      // NOLINTNEXTLINE(concurrency-mt-unsafe)
      const int code = getopt_long(static_cast<int>(argv.size()), argv.data(), letters_.c_str(),
                                   options_.data(), nullptr);
      if (code == -1) return Names(words.begin() + optind, words.end());
      if (code == '?')
        return fail("{} is no option of sbatch's or of this command", printable(words[at]));
      if (code == ':') return fail("{} needs a value", printable(words[at]));
      if (source != Source::kNone && !take(code, source))
        return fail("sbatch does not take this {}", printable(words[at]));
    }
  }

  Result<Submission::Component> finish(const Names& script) {
    validate_options_salloc_sbatch_srun(&opt_);
    if (opt_.hint != nullptr && validate_hint_option(&opt_) == 0 &&
        verify_hint(opt_.hint, &opt_.sockets_per_node, &opt_.cores_per_socket,
                    &opt_.threads_per_core, &opt_.ntasks_per_core, nullptr))
      return fail("sbatch does not take this --hint");
    complete_counts();
    job_desc_msg_t* created = slurm_opt_create_job_desc(&opt_, true);
    const bool has_bad_gres = created == nullptr;
    if (has_bad_gres) {
      assign(opt_.clusters, "another");  // For another cluster, Slurm leaves the GRES unchecked.
      created = slurm_opt_create_job_desc(&opt_, true);
    }
    if (created == nullptr) return fail("sbatch does not take these options together");
    const std::shared_ptr<job_desc_msg_t> request(created, slurm_free_job_desc_msg);
    Job job = submitted_job(*request, kAllFields);
    job.is_interactive = false;
    if (job.name.empty())
      job.name = batch_.wrap != nullptr ? "wrap"
                 : script.empty()       ? ""
                                        : fs::path(script.front()).filename().string();
    const auto in_work_dir = [&](const char* name) {
      return name == nullptr ? "" : (fs::path(job.work_dir) / name).string();
    };
    job.output = in_work_dir(opt_.ofname);
    job.error = in_work_dir(opt_.efname);
    if (batch_.array_inx != nullptr) job.array_size = array_size_of(batch_.array_inx);
    if (given(static_cast<std::uint32_t>(batch_.requeue)) ==
        static_cast<std::uint64_t>(batch_.requeue))
      job.requeue = batch_.requeue != 0;
    for (std::size_t i = 1; i < script.size(); ++i) {
      ++job.argument_count;
      job.argument_length += script[i].size();
    }
    job.spank_options = given_spank_options();
    job.steps_name_gpus = opt_.gpus_per_node != nullptr;
    // Some options carry over to the next component.
    slurm_reset_all_options(&opt_, false);
    return Submission::Component{std::move(job), std::exchange(own_, {}),
                                 has_bad_gres ? nullptr : request};
  }

 private:
  bool take(int code, Source source) {
    if (code >= kFirstOwnOption)
      return own_.*kJobOptions.at(code - kFirstOwnOption).field = optarg, true;
    const bool has_value = optarg != nullptr;
    const std::string value = !has_value                  ? ""
                              : source == Source::kScript ? optarg
                                                          : in_slurms_spelling(code, optarg);
    return std::ranges::all_of(std::array{true, false}, [&](bool is_early) {
      return slurm_process_option(&opt_, code, has_value ? value.c_str() : nullptr, false,
                                  is_early) == SLURM_SUCCESS;
    });
  }

  /// sbatch does this much itself, outside the library.
  void complete_counts() {
    if (opt_.nodelist != nullptr && (!opt_.nodes_set || !STEWARD_SLURM_SINCE(23, 11))) {
      const std::size_t listed = sorted(slurm_expand_hosts(opt_.nodelist).value_or(Names())).size();
      opt_.min_nodes = std::max(static_cast<int>(listed), opt_.nodes_set ? opt_.min_nodes : 0);
      opt_.nodes_set = true;
    }
    if (opt_.cpus_set) opt_.pn_min_cpus = std::max(opt_.pn_min_cpus, opt_.cpus_per_task);
    if (opt_.ntasks_set && opt_.nodes_set) {
      opt_.max_nodes =
          opt_.ntasks < opt_.min_nodes ? opt_.ntasks : std::min(opt_.max_nodes, opt_.ntasks);
      opt_.min_nodes = std::min(opt_.min_nodes, opt_.ntasks);
    }
    if (opt_.ntasks_set || (opt_.max_nodes != 0 && opt_.max_nodes != opt_.min_nodes)) return;
    const bool has_tasks_per_node = opt_.ntasks_per_node > 0;
    if (has_tasks_per_node ? STEWARD_SLURM_SINCE(23, 11) : !opt_.nodes_set && !opt_.extra_set)
      return;
    opt_.ntasks = std::max(opt_.min_nodes, 1);
    for (const int factor :
         has_tasks_per_node
             ? std::array{opt_.ntasks_per_node, 0, 0}
             : std::array{opt_.sockets_per_node, opt_.cores_per_socket, opt_.threads_per_core}) {
      if (factor <= 0) continue;
      opt_.ntasks =
          static_cast<int>(std::min<std::uint64_t>(times(opt_.ntasks, factor), INT32_MAX));
      opt_.ntasks_set = true;
    }
  }

  sbatch_opt_t batch_{};
  slurm_opt_t opt_{};
  std::vector<option> options_;
  std::string letters_;
  JobOptions own_;
};

Result<BatchScript> load_script(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string script(kLargestScript + 1, '\0');
  file.read(script.data(), static_cast<std::streamsize>(script.size()));
  if (!file.is_open() || file.bad())
    return fail("cannot read the script {}; a job's id goes with no options", printable(path));
  script.resize(static_cast<std::size_t>(file.gcount()));
  if (script.size() > kLargestScript)
    return fail("{} is larger than {} MiB", printable(path), kLargestScript >> 20);
  return read_batch_script(script).map_error(
      [&](const Error& error) { return Error{text("{}: {}", printable(path), error.message)}; });
}

Result<Submission> parse(const Names& words) {
  Parser parser;
  Names joined = words;
  std::erase(joined, ":");
  const Result<Names> command = parser.read(joined, Parser::Source::kNone);
  if (!command) return failure_of(command);
  Result<BatchScript> script = command->empty() ? BatchScript() : load_script(command->front());
  if (!script) return failure_of(script);
  Submission submission{{}, std::move(script->warnings)};
  Names rest = words;
  for (std::size_t i = 0; i < script->components.size() || (!rest.empty() && rest.front() == ":");
       ++i) {
    if (!rest.empty() && rest.front() == ":" && i > 0) rest.erase(rest.begin());
    const Result<Names> stray = parser.read(
        i < script->components.size() ? script->components[i] : Names(), Parser::Source::kScript);
    if (!stray) return failure_of(stray);
    if (!stray->empty())
      return fail("an #SBATCH line has '{}', which is no option", printable(stray->front()));
    Result<Names> left = parser.read(rest, Parser::Source::kCommandLine);
    if (!left) return failure_of(left);
    rest = std::move(*left);
    Result<Submission::Component> component = parser.finish(*command);
    if (!component) return failure_of(component);
    submission.components.push_back(std::move(*component));
  }
  return submission;
}

}  // namespace

Result<Submission> read_submission(const Names& words) {
  [[maybe_unused]] static const int registered = std::atexit([] {
    if (is_parsing) _exit(EXIT_FAILURE);
  });
  static const int unloaded = gres_init() | load_spank_options();
  if (unloaded != 0) return fail("Slurm cannot set up its options");
  is_parsing = true;
  Result<Submission> submission = parse(words);
  is_parsing = false;
  return submission;
}

}  // namespace steward
