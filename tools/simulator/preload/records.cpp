#include "records.hpp"

#include <unistd.h>

#include <cstdio>

#include "turns.hpp"

namespace steward::simulator {
namespace {

[[noreturn]] void end_with(const char* kind, Json fields) {
  record(kind, std::move(fields));
  std::fflush(stdout);
  _exit(0);
}

}  // namespace

void record(const char* kind, Json fields) {
  fields["is"] = kind;
  fields["at"] = now() / std::chrono::seconds(1);
  std::fputs(line_of(fields).c_str(), stdout);
}

void note(const std::string& sentence) { record("note", {{"text", sentence}}); }

void give_up(const std::string& cause) { end_with("failure", {{"text", cause}}); }

void finish() { end_with("finish", Json::object()); }

}  // namespace steward::simulator
