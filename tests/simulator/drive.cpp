// Runs one scenario on virtual time, and prints its records and the controller's errors.
//
// Usage: drive FOLDER LIBRARY...
// The folder has a site's slurm.conf, a scenario.json and jobs.jsonl. The lines of a file
// `more.conf` reach the controller unchecked, and so do all other files.

#include <iostream>
#include <map>
#include <span>

#include "simulator/confine.hpp"
#include "simulator/run.hpp"
#include "simulator/scratch.hpp"
#include "simulator/site_conf.hpp"

namespace steward::simulator {
namespace {

namespace fs = std::filesystem;

Result<void> drive(const fs::path& folder, const std::vector<fs::path>& libraries) {
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    files[entry.path().filename()] = read_whole(entry.path()).value_or("");
  const Result<SiteConf> conf = SiteConf::read(folder / "slurm.conf", folder);
  if (!conf) return failure_of(conf);
  const Result<fs::path> scratch = give_up_root().and_then(make_scratch_folder);
  if (!scratch) return failure_of(scratch);
  for (const auto& [name, content] : files) {
    if (auto written = write_whole(*scratch / name, content); !written) return written;
  }
  const Run run{"the test", *scratch, libraries,
                [](const Json& record) { std::cout << line_of(record); }};
  Result<void> ran =
      conf->write(*scratch, {files["more.conf"]}).and_then([&] { return run_all({run}); });
  std::cout << line_of({{"is", "log"}, {"errors", errors_of(run)}});
  return ran;
}

}  // namespace
}  // namespace steward::simulator

int main(int count, char** words) try {
  const std::span arguments(words, count);
  const auto ran =
      steward::simulator::drive(arguments[1], {arguments.begin() + 2, arguments.end()});
  if (!ran) std::cerr << ran.error().message << '\n';
  return ran ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& fault) {
  std::cerr << fault.what() << '\n';
  return EXIT_FAILURE;
}
