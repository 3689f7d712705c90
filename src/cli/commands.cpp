#include "cli/commands.hpp"

#include <array>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/scripts.hpp"
#include "cli/signals.hpp"
#include "cli/standard_streams.hpp"
#include "transport/files/file_transport.hpp"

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

Status perform_and_report(int argc, const char* const* argv) {
  try {
    return perform(argc, argv);
  } catch (const files::OutputClosed&) {
    return Status::failed;  // the reader has what it wanted, as with `| head`, and needs no message
  } catch (const UsageError& error) {
    report("error", error.what(), error.hint());
    return Status::misused;
  } catch (const Error& error) {
    report("error", error.what(), error.hint());
  } catch (const std::bad_alloc&) {
    report("error", "out of memory");
  } catch (const std::exception& error) {
    report("error", error.what());
  }
  return Status::failed;
}

}  // namespace

int main(int argc, const char* const* argv) {
  ignore_write_signals();
  return std::to_underlying(perform_and_report(argc, argv));
}

}  // namespace weir::cli
