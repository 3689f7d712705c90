#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "transport/kafka/kafka_transport.hpp"
#include "transport/kafka/manifest.hpp"

// Whether stored state can serve a query as it is now, and what to tell the user if not.

namespace weir::kafka {

/// Throws UsageError if the state was made for another signature.
void check_signature(const Options& options, std::string_view query, const QueryRecord& stored,
                     std::string_view signature);

/// Throws RunError if a source has another number of partitions than it had.
void check_sources(const Options& options, std::string_view query, const QueryRecord& stored,
                   const QueryRecord::Topics& sources);

/// All of the above, and throws UsageError if the query needs other internal topics than it has.
void check_record(const Options& options, std::string_view query, const QueryRecord& stored,
                  const QueryRecord& wanted);

struct Resized {
  std::string topic;
  int was = 0;
  int is = 0;
};

[[nodiscard]] RunError resized(const Options& options, std::string_view query, const Resized& change);

/// The command that resets a query, or without one the group, ready for a shell.
std::string reset_command(const Options& options, std::string_view query = {});

/// A hint that names both ways to reset.
std::string way_out(const Options& options, std::string_view query);

}  // namespace weir::kafka
