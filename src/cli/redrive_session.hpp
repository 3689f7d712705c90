#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "redrive/triage.hpp"
#include "runtime/pipeline.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::cli {

struct RedriveRequest {
  std::optional<kafka::Options> kafka;
  /// Without either, the letters are in the script's dead-letter topics, or else in the group's default one.
  std::vector<std::string> topics;
  std::optional<std::filesystem::path> from;

  redrive::Filter filter;
  int max_attempts = redrive::default_max_attempts;
  bool sends_again = false;

  bool shows_each = false;
  // At most one of the three.
  std::optional<std::filesystem::path> export_to;
  bool is_dry_run = false;
  bool sends = false;

  std::vector<std::filesystem::path> protected_files;
};

/// The pipeline is null without a script. `stop` says whether to give up. Throws UsageError or RunError.
void perform_redrive(const RedriveRequest& request, const runtime::Pipeline* pipeline,
                     const std::function<bool()>& stop);

}  // namespace weir::cli
