#include "simulation/scenarios.hpp"

namespace weir::simulation {
namespace {

using enum Agreement;

std::vector<Scenario> aggregations() {
  return {
      {.name = "aggregate",
       .sources = "a",
       .queries = R"(
         CREATE TABLE totals AS SELECT k, COUNT(*) n, LATEST_BY_OFFSET(v, 3) latest,
           CASE WHEN SUM(v) % 11 = 0 THEN REJECT('unlucky') ELSE SUM(v) END total FROM a GROUP BY k;
         CREATE TABLE odd AS SELECT k, SUM(v) total FROM a GROUP BY k HAVING SUM(v) % 2 = 1;
         CREATE STREAM copied AS SELECT * FROM a WHERE v > 3;)",
       .sinks = {{"TOTALS", sequence}, {"ODD", sequence}, {"COPIED", sequence}}},
      {.name = "aggregate_by_another_key",
       .sources = "a",
       .queries = R"(
         CREATE TABLE totals AS SELECT g, COUNT(*) n, SUM(v) total FROM a GROUP BY g HAVING COUNT(*) % 3 > 0;
         CREATE TABLE lists AS SELECT k + g kg, COLLECT_LIST(v) seen FROM a
           WHERE k IS NOT NULL GROUP BY k + g;)",
       .sinks = {{"TOTALS", final_value}, {"LISTS", sequence}}},
      {.name = "windows",
       .sources = "a",
       .queries = R"(
         CREATE TABLE tumbled AS SELECT k, COLLECT_LIST(v) seen FROM a
           WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 500 MILLISECONDS) GROUP BY k EMIT CHANGES;
         CREATE TABLE hopped AS SELECT k, SUM(v) total FROM a
           WINDOW HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND, GRACE PERIOD 500 MILLISECONDS)
           GROUP BY k HAVING COUNT(*) > 1 EMIT FINAL;
         CREATE TABLE visits AS SELECT k, COLLECT_LIST(v) seen FROM a
           WINDOW SESSION (300 MILLISECONDS, GRACE PERIOD 500 MILLISECONDS) GROUP BY k EMIT CHANGES;)",
       .sinks = {{"TUMBLED", sequence}, {"HOPPED", sequence}, {"VISITS", sequence}},
       .has_late_records = true,
       .ends_without_state = true},
      {.name = "final_windows_by_another_key",
       .sources = "a",
       .queries = R"(
         CREATE TABLE tumbled AS SELECT g, COUNT(*) n, SUM(v) total FROM a
           WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 500 MILLISECONDS) GROUP BY g EMIT FINAL;
         CREATE TABLE visits AS SELECT g, SUM(v) total FROM a
           WINDOW SESSION (300 MILLISECONDS, GRACE PERIOD 500 MILLISECONDS)
           GROUP BY g HAVING SUM(v) > 5 EMIT FINAL;)",
       .sinks = {{"TUMBLED", sequence}, {"VISITS", sequence}},
       .ends_without_state = true},
      {.name = "changing_windows_by_another_key",
       .sources = "a",
       .queries = R"(
         CREATE TABLE hopped AS SELECT g, SUM(v) total FROM a
           WINDOW HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND, GRACE PERIOD 500 MILLISECONDS)
           GROUP BY g HAVING COUNT(*) < 4 EMIT CHANGES;
         CREATE TABLE visits AS SELECT g, SUM(v) total FROM a
           WINDOW SESSION (300 MILLISECONDS, GRACE PERIOD 500 MILLISECONDS) GROUP BY g EMIT CHANGES;)",
       .sinks = {{"HOPPED", final_value}, {"VISITS", final_value}},
       .ends_without_state = true},
      // More windows close at once than a task gives in one step, so commits fall between them.
      {.name = "many_windows_at_once",
       .sources = "a",
       .queries = R"(
         CREATE TABLE hopped AS SELECT k, SUM(v) total FROM a
           WINDOW HOPPING (SIZE 1 MINUTE, ADVANCE BY 1 SECOND, GRACE PERIOD 500 MILLISECONDS)
           GROUP BY k EMIT FINAL;)",
       .sinks = {{"HOPPED", sequence}},
       .records = 24,
       .keys = 1000,
       .most_partitions = 1,
       .ends_without_state = true},
      {.name = "table_aggregate",
       .sources = "t",
       .queries = "CREATE TABLE totals AS SELECT g, COUNT(*) n, SUM(v) total FROM t GROUP BY g;",
       .sinks = {{"TOTALS", final_value}},
       .keys = 10},
  };
}

std::vector<Scenario> stream_joins() {
  return {
      {.name = "stream_joins",
       .sources = "ab",
       .queries = R"(
         CREATE STREAM pairs AS SELECT a.k, a.v, b.v FROM a
           JOIN b WITHIN 1 SECOND GRACE PERIOD 500 MILLISECONDS ON a.k = b.k;
         CREATE STREAM either AS SELECT ROWKEY k, a.v, b.v FROM a
           FULL OUTER JOIN b WITHIN 300 MILLISECONDS GRACE PERIOD 500 MILLISECONDS ON a.k = b.k;)",
       .sinks = {{"PAIRS", sequence}, {"EITHER", multiset}},
       .is_copartitioned = true,
       .has_late_records = true,
       .ends_without_state = true},
      {.name = "stream_joins_by_another_key",
       .sources = "ab",
       .queries = R"(
         CREATE STREAM lefts AS SELECT a.g, a.v, b.v FROM a
           LEFT JOIN b WITHIN (200 MILLISECONDS, 600 MILLISECONDS) GRACE PERIOD 500 MILLISECONDS ON a.g = b.k;
         CREATE STREAM rights AS SELECT b.k, a.v, b.v FROM a
           RIGHT JOIN b WITHIN 300 MILLISECONDS GRACE PERIOD 500 MILLISECONDS ON a.k = b.k;)",
       .sinks = {{"LEFTS", multiset}, {"RIGHTS", multiset}},
       .ends_without_state = true},
      {.name = "repartitioned_outer_join_into_windows",
       .sources = "ab",
       .queries = R"(
         CREATE TABLE counted AS SELECT a.v % 4 r, COUNT(*) n, COUNT(b.v) matched FROM a
           LEFT JOIN b WITHIN 600 MILLISECONDS GRACE PERIOD 500 MILLISECONDS ON a.g = b.g
           WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 500 MILLISECONDS) GROUP BY a.v % 4 EMIT FINAL;)",
       .sinks = {{"COUNTED", sequence}},
       .ends_without_state = true},
      {.name = "outer_join_into_windows",
       .sources = "ab",
       .queries = R"(
         CREATE TABLE counted AS SELECT a.g, COUNT(*) n, COUNT(b.v) matched FROM a
           LEFT JOIN b WITHIN 600 MILLISECONDS GRACE PERIOD 500 MILLISECONDS ON a.k = b.k
           WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 500 MILLISECONDS) GROUP BY a.g EMIT FINAL;)",
       .sinks = {{"COUNTED", sequence}},
       .keys = 10,
       .is_copartitioned = true,
       .needs_one_run = true,
       .has_racing_dead_letters = true,
       .ends_without_state = true},
      {.name = "three_streams",
       .sources = "abc",
       .queries = R"(
         CREATE STREAM triples AS SELECT a.g, a.v, b.v, c.v FROM a
           LEFT JOIN b WITHIN 500 MILLISECONDS GRACE PERIOD 500 MILLISECONDS ON a.k = b.k
           JOIN c WITHIN 1 SECOND GRACE PERIOD 500 MILLISECONDS ON a.g = c.k;)",
       .sinks = {{"TRIPLES", multiset}},
       .most_partitions = 3,
       .needs_one_run = true,
       .has_racing_dead_letters = true,
       .ends_without_state = true},
  };
}

std::vector<Scenario> table_joins() {
  return {
      {.name = "lookup_in_loaded_table",
       .sources = "al",
       .queries = R"(
         CREATE STREAM by_key AS SELECT a.k, a.v, l.v FROM a JOIN l ON a.k = l.k;
         CREATE STREAM by_other AS SELECT a.g, l.v, CASE WHEN a.v = 13 THEN REJECT('unlucky') ELSE a.v END v
           FROM a LEFT JOIN l ON a.g = l.k;)",
       .sinks = {{"BY_KEY", sequence}, {"BY_OTHER", multiset}}},
      {.name = "lookup_by_time",
       .sources = "at",
       .queries = "CREATE STREAM enriched AS SELECT a.k, a.v, t.v FROM a LEFT JOIN t ON a.k = t.k;",
       .sinks = {{"ENRICHED", sequence}},
       .disorder_millis = 0,
       .is_copartitioned = true},
      {.name = "lookup_by_time_and_another_key",
       .sources = "at",
       .queries = "CREATE STREAM enriched AS SELECT a.g, a.v, t.v FROM a LEFT JOIN t ON a.g = t.k;",
       .sinks = {{"ENRICHED", multiset}},
       .disorder_millis = 0,
       .has_lasting_rows = true},
      {.name = "table_joins",
       .sources = "tuw",
       .queries = R"(
         CREATE TABLE either AS SELECT ROWKEY k, t.v, u.v FROM t FULL OUTER JOIN u ON t.k = u.k;
         CREATE TABLE three AS SELECT t.k, t.v, u.v, w.v FROM t JOIN u ON t.k = u.k LEFT JOIN w ON t.k = w.k;)",
       .sinks = {{"EITHER", final_value}, {"THREE", final_value}},
       .keys = 12,
       .most_partitions = 3},
      {.name = "foreign_key_joins",
       .sources = "tu",
       .queries = R"(
         CREATE TABLE matched AS SELECT t.k, t.v, u.v FROM t JOIN u ON t.g = u.k;
         CREATE TABLE lefts AS SELECT t.k, t.v, u.v FROM t LEFT JOIN u ON t.g = u.k;)",
       .sinks = {{"MATCHED", final_value}, {"LEFTS", final_value}},
       .keys = 10,
       .most_partitions = 3},
      {.name = "table_filters",
       .sources = "t",
       .queries = R"(
         CREATE TABLE large AS SELECT * FROM t WHERE v > 8;
         CREATE TABLE larger AS SELECT * FROM large WHERE v > 12;
         CREATE TABLE fed_back AS SELECT large.k, large.v, larger.v FROM large
           LEFT JOIN larger ON large.k = larger.k;)",
       .sinks = {{"LARGE", sequence}, {"LARGER", sequence}, {"FED_BACK", final_value}},
       .keys = 10},
      {.name = "expiry",
       .sources = "at",
       .queries = R"(
         CREATE TABLE recent WITH (TTL='1 SECOND') AS SELECT * FROM t;
         CREATE TABLE totals WITH (TTL='1 SECOND') AS SELECT k, SUM(v) total FROM a GROUP BY k;)",
       .sinks = {{"RECENT", sequence}, {"TOTALS", sequence}},
       .depends_on_partitions = true},
  };
}

}  // namespace

const std::vector<Scenario>& scenarios() {
  static const std::vector<Scenario> all = [] {
    std::vector<Scenario> list;
    for (const std::vector<Scenario>& some :
         {aggregations(), stream_joins(), table_joins(), ordered_scenarios()})
      list.insert(list.end(), some.begin(), some.end());
    return list;
  }();
  return all;
}

}  // namespace weir::simulation
