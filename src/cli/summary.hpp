#pragma once

#include <chrono>
#include <span>

#include "runtime/tally.hpp"
#include "runtime/topology.hpp"
#include "transport/files/file_transport.hpp"

namespace weir::cli {

/// Logs what became of the records at each step, and the first of each kind of trouble.
void write_summary(const runtime::Topology& topology, const runtime::Tally& totals,
                   std::chrono::duration<double> elapsed, std::span<const files::WrittenFile> written);

}  // namespace weir::cli
