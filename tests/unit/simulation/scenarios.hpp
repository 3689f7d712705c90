#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "simulation/simulation.hpp"

namespace weir::simulation {

/// What two runs must agree on, for each key of a sink.
enum class Agreement : std::uint8_t {
  /// The records, in order.
  sequence,
  /// The records, in any order and without headers: rows of several partitions race for it.
  multiset,
  /// The last value.
  final_value,
};

/// A script, and the input for which its results are promised.
struct Scenario {
  std::string name;
  /// One letter for each topic: a, b and c are streams, t, u and w tables, and l is a table that loads first.
  /// Each has the key k, a string g that may be another's key, and a small number v.
  std::string sources;
  std::string queries;
  std::map<std::string, Agreement> sinks;

  int records = 120;
  int keys = 6;
  int most_partitions = 4;
  /// How far a record may lie before an earlier one. It is within every grace period.
  int disorder_millis = 400;
  /// The streams' ALLOWED_LATENESS.
  int lateness_millis = 0;
  /// No two records have the same time. Of two that had, from different partitions, either might come first.
  bool has_distinct_times = false;
  /// All topics have as many partitions, so rows that keep their key stay in their task.
  bool is_copartitioned = false;
  /// Some records are so old that they are late however the topics are divided.
  bool has_late_records = false;
  /// A table's rows never change, and streams name only earlier ones. Through a repartition, a stream's row
  /// is promised the table's earlier changes, but may see later ones too.
  bool has_lasting_rows = false;
  /// A task that is quiet between two runs holds nobody back, so the rows that its outer join or its
  /// pattern gives later may be late.
  bool needs_one_run = false;
  /// A joined row may lack the next key. The dead letter is then of the side that came second.
  bool has_racing_dead_letters = false;
  /// Each partition's own time shows in the results.
  bool depends_on_partitions = false;
  /// All its state has a bound in time.
  bool ends_without_state = false;

  [[nodiscard]] std::string script() const;
};

const std::vector<Scenario>& scenarios();
/// Those of them that take rows in the order of time: patterns and OVER.
std::vector<Scenario> ordered_scenarios();

Workload make_workload(const Scenario& scenario, const runtime::Topology& topology, Random& random);

}  // namespace weir::simulation
