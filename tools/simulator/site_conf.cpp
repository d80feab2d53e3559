#include "site_conf.hpp"

#include <fstream>
#include <sstream>

#include "run.hpp"
#include "slurm/glue.hpp"

extern "C" s_p_options_t slurm_conf_options[];

namespace steward::simulator {
namespace {

/// Whatever is not here is left out, so a setting of a later Slurm can do no harm.
constexpr std::string_view kSchedulingKeys =
    "AccountingStorageEnforce,AccountingStorageTRES,AllowSpecResourcesUsage,ClusterName,"
    "CompleteWait,DefCPUPerGPU,DefMemPerCPU,DefMemPerGPU,DefMemPerNode,DependencyParameters,"
    "DisableRootJobs,DownNodes,EnforcePartLimits,FairShareDampeningFactor,GresTypes,JobRequeue,"
    "KillWait,Licenses,MaxArraySize,MaxBatchRequeue,MaxJobCount,MaxMemPerCPU,MaxMemPerNode,"
    "MaxNodeCount,MaxTasksPerNode,MCSParameters,MCSPlugin,MinJobAge,NodeName,NodeSet,OverTimeLimit,"
    "PartitionName,PreemptExemptTime,PreemptMode,PreemptParameters,PreemptType,PriorityCalcPeriod,"
    "PriorityDecayHalfLife,PriorityFavorSmall,PriorityFlags,PriorityMaxAge,PriorityParameters,"
    "PriorityType,PriorityUsageResetPeriod,PriorityWeightAge,PriorityWeightAssoc,"
    "PriorityWeightFairshare,PriorityWeightJobSize,PriorityWeightPartition,PriorityWeightQOS,"
    "PriorityWeightTRES,ResvOverRun,SchedulerParameters,SchedulerTimeSlice,SchedulerType,"
    "SelectType,SelectTypeParameters,TopologyParam,TopologyPlugin";
constexpr std::string_view kKeysWithWords = "NodeName,NodeSet,PartitionName,DownNodes,FrontendName";
/// No record says where a job was submitted, and no node is ever powered down.
constexpr std::string_view kDroppedWords =
    "NodeAddr,NodeHostname,BcastAddr,Port,AllocNodes,SuspendTime,SuspendTimeout,ResumeTimeout,"
    "PowerDownOnIdle";
constexpr std::array kSideFiles{"topology.conf", "topology.yaml", "resources.yaml"};

bool is_among(std::string_view list, std::string_view key) {
  return std::ranges::any_of(split(list, ','), [&](auto item) { return same_word(item, key); });
}

/// `Key = "a b"` is one word, as it is for Slurm.
Names words_of(std::string_view rest) {
  Names words;
  bool is_quoted = false;
  bool has_gap = true;
  for (const char c : rest) {
    if (!is_quoted && static_cast<unsigned char>(c) <= ' ') {
      has_gap = true;
      continue;
    }
    if (words.empty() || (has_gap && c != '=')) words.emplace_back();
    words.back() += c;
    has_gap = false;
    if (c == '"') is_quoted = !is_quoted;
  }
  return words;
}

std::vector<SiteConf::Line>* lines_being_read = nullptr;

int take_setting(void** kept, slurm_parser_enum_t type, const char* key, const char* value,
                 const char* /*line*/, char** rest) {
  SiteConf::Line& line =
      lines_being_read->emplace_back(SiteConf::Line{key, std::string(view(value))});
  if (is_among(kKeysWithWords, key)) {
    line.words = words_of(*rest);
    *rest += std::strlen(*rest);
  }
  if (type != S_P_STRING) return 0;
  *kept = slurm_copy(line.value);
  return 1;
}

bool is_cloud(std::string word) {
  std::erase(word, '"');
  return same_word(word, "State=CLOUD");
}

std::string text_of(const SiteConf::Line& line) {
  const bool is_plain = !line.value.empty() && line.value.find_first_of(" \t") == std::string::npos;
  std::string plain =
      is_plain ? text("{}={}", line.key, line.value) : text("{}=\"{}\"", line.key, line.value);
  for (const std::string& word : line.words) {
    if (!is_among(kDroppedWords, word.substr(0, word.find('='))))
      plain += ' ' + (is_cloud(word) ? "State=UNKNOWN" : word);
  }
  std::string escaped;
  for (const char c : plain)
    escaped += c == '#' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return escaped;
}

/// With the content of each file that it includes, in that line's place.
Result<std::string> read_with_includes(const std::filesystem::path& file, int levels_left = 8) {
  Result<std::string> content = read_whole(file);
  if (!content) return content;
  std::string whole;
  for (const std::string_view line : split(*content, '\n')) {
    const Names words = words_of(line.substr(0, line.find('#')));
    if (words.size() != 2 || !same_word(words[0], "include")) {
      whole += text("{}\n", line);
      continue;
    }
    if (levels_left == 0) return fail("{} includes files in a circle", printable(file.string()));
    auto included = read_with_includes(file.parent_path() / words[1], levels_left - 1);
    if (!included) return included;
    whole += *included;
  }
  return whole;
}

}  // namespace

Result<SiteConf> SiteConf::read(const std::filesystem::path& file,
                                const std::filesystem::path& folder) {
  if (const auto readable = read_whole(file); !readable) return failure_of(readable);
  std::vector<s_p_options_t> options;
  for (const s_p_options_t* option = slurm_conf_options; option->key != nullptr; ++option) {
    // The parser reads the cluster's name back, for an Include with %c.
    options.push_back({option->key, same_word(option->key, "ClusterName") ? S_P_STRING : S_P_ARRAY,
                       take_setting});
  }
  options.push_back({});
  SiteConf conf;
  lines_being_read = &conf.lines_;
  s_p_hashtbl_t* table = s_p_hashtbl_create(options.data());
  const int status = s_p_parse_file(table, nullptr, file.string().data(), {}, nullptr);
  s_p_hashtbl_destroy(table);
  if (status != SLURM_SUCCESS) return fail("Slurm cannot read this slurm.conf");
  for (const char* name : kSideFiles) {
    std::error_code error;
    if (!std::filesystem::exists(folder / name, error)) continue;
    Result<std::string> content = read_with_includes(folder / name);
    if (!content) return failure_of(content);
    conf.side_files_.emplace_back(name, std::move(*content));
  }
  return conf;
}

std::string SiteConf::value_of(std::string_view key) const {
  const auto last = std::find_if(lines_.rbegin(), lines_.rend(),
                                 [&](const Line& line) { return same_word(line.key, key); });
  return last == lines_.rend() ? "" : last->value;
}

bool SiteConf::has_cloud_nodes() const {
  return std::ranges::any_of(
      lines_, [](const Line& line) { return std::ranges::any_of(line.words, is_cloud); });
}

void SiteConf::remove_partition(const std::string& name) {
  const auto last = std::find_if(lines_.rbegin(), lines_.rend(), [&](const Line& line) {
    return line.key == "PartitionName" && line.value == name;
  });
  if (last != lines_.rend()) lines_.erase(std::next(last).base());
}

Names SiteConf::harmless_lines() const {
  Names lines{"SlurmctldHost=localhost(127.0.0.1)"};
  for (const Line& line : lines_) {
    if (is_among(kSchedulingKeys, line.key) && is_among(kKeysWithWords, line.key)) {
      lines.push_back(text_of(line));
    } else if (is_among(kSchedulingKeys, line.key) && line.value == value_of(line.key)) {
      add_once(lines, text_of(line));  // Slurm takes the last of two values, but with an error.
    }
  }
  return lines;
}

Result<void> SiteConf::write(const std::filesystem::path& folder, const Names& more) const {
  Names lines = harmless_lines();
  // The controller runs in the folder, so the folder's own name need not be fit for slurm.conf.
  lines.insert(lines.begin(),
               {text("SlurmUser={}", kSlurmUser), "AuthType=auth/none", "CredType=cred/none",
                "StateSaveLocation=/proc/self/cwd/state", "SlurmctldPidFile=/proc/self/cwd/pid",
                "SlurmctldLogFile=/dev/null", "SlurmctldDebug=error", "MailProg=/dev/null",
                "SlurmdTimeout=0", "MpiDefault=none"});
  lines.insert(lines.end(), more.begin(), more.end());
  std::filesystem::create_directories(folder / "state");
  for (const auto& [name, content] : side_files_) {
    if (auto written = write_whole(folder / name, content); !written) return written;
  }
  return write_whole(folder / "slurm.conf", join(lines, "\n") + '\n');
}

Result<std::string> read_whole(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::error_code error;
  if (!stream || std::filesystem::is_directory(file, error))
    return fail("{}: {}", printable(file.string()),
                std::generic_category().message(stream ? EISDIR : errno));
  return (std::ostringstream() << stream.rdbuf()).str();
}

Result<void> write_whole(const std::filesystem::path& file, std::string_view content) {
  if (!(std::ofstream(file, std::ios::binary) << content).flush())
    return fail("cannot write {}: {}", printable(file.string()),
                std::generic_category().message(errno));
  return {};
}

}  // namespace steward::simulator
