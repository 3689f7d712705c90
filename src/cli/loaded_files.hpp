#pragma once

#include <span>

#include "runtime/topology.hpp"
#include "transport/files/file_transport.hpp"
#include "transport/kafka/row_file.hpp"

namespace weir::cli {

/// Opens the files that --input gives a run on Kafka. The topology must outlive them.
/// Throws UsageError if they do not fit it, and RunError if one cannot be read.
kafka::RowFiles open_loaded_files(std::span<const files::TopicFile> inputs,
                                  const runtime::Topology& topology);

}  // namespace weir::cli
