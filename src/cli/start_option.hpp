#pragma once

#include <string>

#include "cli/options.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::cli {

/// Declares --from, which sets `kafka.start`.
Option add_start_option(Options options, kafka::Options& kafka, const std::string& help);

}  // namespace weir::cli
