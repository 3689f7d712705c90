#pragma once

#include <cstdint>
#include <memory>

#include "cli/options.hpp"

namespace weir::cli {

/// The exit status.
enum class Status : std::uint8_t { finished = 0, failed = 1, misused = 2 };

/// One of weir's commands. It stays where it is made, because its options point at its members.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  Command(Command&&) = delete;
  Command& operator=(Command&&) = delete;
  virtual ~Command() = default;

  /// Called once the arguments are parsed. Throws UsageError or RunError.
  virtual Status perform() = 0;
};

// Each declares its options, has a source of its own, and is listed in commands.cpp.
std::unique_ptr<Command> make_validate_command(Options options);
std::unique_ptr<Command> make_query_command(Options options);
std::unique_ptr<Command> make_infer_command(Options options);
std::unique_ptr<Command> make_run_command(Options options);
std::unique_ptr<Command> make_check_command(Options options);
std::unique_ptr<Command> make_test_command(Options options);
std::unique_ptr<Command> make_dump_command(Options options);
std::unique_ptr<Command> make_redrive_command(Options options);
std::unique_ptr<Command> make_reset_command(Options options);

}  // namespace weir::cli
