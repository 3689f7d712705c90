#include "cli/commands.hpp"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/command.hpp"
#include "cli/exit_status.hpp"
#include "cli/standard_streams.hpp"

namespace weir::cli {
namespace {

struct Entry {
  const char* name;
  const char* summary;
  std::unique_ptr<Command> (*make)(Options);
};

constexpr auto entries = std::to_array<Entry>({
    {"validate", "Sort JSON messages into valid and invalid ones", make_validate_command},
    {"query", "Run a SELECT on JSON, CSV or Avro files, with no script", make_query_command},
    {"infer", "Print a CREATE STREAM or a JSON Schema for a file or a topic", make_infer_command},
    {"run", "Run a script on files or on Kafka", make_run_command},
    {"check", "Show a script's errors, warnings and plan; reads no data", make_check_command},
    {"test", "Run test cases for scripts, with no broker", make_test_command},
    {"dump", "Save a topic's records and schemas, for run --replay", make_dump_command},
    {"redrive", "List dead letters, and send them through a corrected script again", make_redrive_command},
    {"reset", "Delete the state of one query, or of a whole group, on Kafka", make_reset_command},
});

Status perform(int argc, const char* const* argv) {
  CommandLine line;
  std::vector<std::pair<Options, std::unique_ptr<Command>>> commands;
  for (const Entry& entry : entries) {
    const Options options = line.add_command(entry.name, entry.summary);
    commands.emplace_back(options, entry.make(options));
  }
  if (const std::optional<std::string> text = line.parse(argc, argv)) {
    write_output(*text);
    return Status::finished;
  }
  for (const auto& [options, command] : commands) {
    if (options.is_chosen()) return command->perform();
  }
  std::unreachable();  // parsing requires one
}

}  // namespace

int main(int argc, const char* const* argv) {
  return exit_status_of([&] { return perform(argc, argv); });
}

}  // namespace weir::cli
