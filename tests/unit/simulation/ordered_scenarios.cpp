#include "simulation/scenarios.hpp"

namespace weir::simulation {
namespace {

using enum Agreement;

std::vector<Scenario> patterns() {
  return {
      {.name = "timeouts_and_absence",
       .sources = "a",
       .queries = R"(
         CREATE STREAM drops AS SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k
           MEASURES high.v AS high_v, low.v AS low_v, TIMED_OUT() AS expired
           ONE ROW PER MATCH SHOW TIMEOUT MATCHES AFTER MATCH SKIP TO NEXT ROW
           PATTERN (high FOLLOWED BY low) WITHIN 2 SECONDS DEFINE high AS v > 9, low AS v < 5);
         CREATE STREAM alone AS SELECT k, CASE WHEN seen = 13 THEN REJECT('unlucky') ELSE seen END seen
           FROM a MATCH_RECOGNIZE (PARTITION BY k MEASURES high.v AS seen
           PATTERN (high NOT FOLLOWED BY low) WITHIN 1 SECOND DEFINE high AS v > 9, low AS v < high.v - 5);)",
       .sinks = {{"DROPS", sequence}, {"ALONE", sequence}},
       .lateness_millis = 500,
       .has_late_records = true,
       .ends_without_state = true},
      // With no lateness, rows do not wait. These keys keep their last row and their count of matches.
      {.name = "patterns_in_order",
       .sources = "a",
       .queries = R"(
         CREATE STREAM rises AS SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k
           MEASURES MATCH_NUMBER() AS number, CLASSIFIER() AS part, FINAL COUNT(*) AS n
           ALL ROWS PER MATCH WITH UNMATCHED ROWS
           PATTERN (up+ down) DEFINE up AS v > PREV(v), down AS v < PREV(v));
         CREATE STREAM peaks AS SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k
           MEASURES FIRST(v) AS low, LAST(v) AS high AFTER MATCH SKIP TO LAST peak
           PATTERN (x+? peak) WITHIN 2 SECONDS DEFINE peak AS v > NEXT(v));)",
       .sinks = {{"RISES", sequence}, {"PEAKS", sequence}},
       .disorder_millis = 0,
       .has_late_records = true},
      {.name = "patterns_by_another_key",
       .sources = "ab",
       .queries = R"(
         CREATE VIEW dealings AS
           SELECT k, g, v, 'a' origin FROM a UNION ALL SELECT k, g, v, 'b' origin FROM b;
         CREATE STREAM unanswered AS SELECT * FROM dealings MATCH_RECOGNIZE (PARTITION BY g
           MEASURES asked.v AS seen PATTERN (asked NOT FOLLOWED BY answered) WITHIN 1 SECOND
           DEFINE asked AS origin = 'a', answered AS origin = 'b');
         CREATE STREAM climbs AS SELECT * FROM a MATCH_RECOGNIZE (
           MEASURES low.v AS low_v, SUM(up.v) AS total, TIMED_OUT() AS expired
           ONE ROW PER MATCH SHOW TIMEOUT MATCHES
           PATTERN (low up{2,}) WITHIN 1 SECOND DEFINE low AS v < 10, up AS v > low.v);)",
       .sinks = {{"UNANSWERED", sequence}, {"CLIMBS", multiset}},
       .lateness_millis = 500,
       .has_distinct_times = true,
       .ends_without_state = true},
      {.name = "long_partial_matches",
       .sources = "a",
       .queries = R"(
         CREATE STREAM echoes AS SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k
           MEASURES s.v AS seen, COUNT(*) AS n, SUM(m.v) AS total, TIMED_OUT() AS expired
           ONE ROW PER MATCH SHOW TIMEOUT MATCHES
           PATTERN (s m{24,}? e) WITHIN 15 SECONDS DEFINE s AS v > 14, e AS v = s.v);
         CREATE STREAM loads AS SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k
           MEASURES SUM(v) AS total ALL ROWS PER MATCH
           PATTERN (s (light | {- heavy -})+)
           DEFINE s AS v = 0 OR v = 19, light AS v < 10 AND SUM(v) < 400, heavy AS SUM(v) < 400);)",
       .sinks = {{"ECHOES", sequence}, {"LOADS", sequence}},
       .records = 240,
       .keys = 2,
       .most_partitions = 2,
       .lateness_millis = 500,
       .ends_without_state = true},
  };
}

std::vector<Scenario> patterns_that_feed_state() {
  return {
      // A greedy match is known only at its key's next row, which may come long after its window's end.
      {.name = "greedy_pattern_into_windows",
       .sources = "a",
       .queries = R"(
         CREATE TABLE counted AS SELECT total % 3 r, COUNT(*) n, SUM(total) total
           FROM a MATCH_RECOGNIZE (PARTITION BY k MEASURES SUM(v) AS total PATTERN (high+) DEFINE high AS v > 6)
           WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) GROUP BY total % 3 EMIT FINAL;)",
       .sinks = {{"COUNTED", sequence}},
       .lateness_millis = 500,
       .needs_one_run = true,
       .ends_without_state = true},
      {.name = "pattern_into_pattern",
       .sources = "a",
       .queries = R"(
         CREATE VIEW spells AS SELECT * FROM a MATCH_RECOGNIZE (PARTITION BY k
           MEASURES SUM(v) AS total, COUNT(*) % 2 AS parity
           PATTERN (high+) WITHIN 2 SECONDS DEFINE high AS v > 6);
         CREATE STREAM same_key AS SELECT * FROM spells MATCH_RECOGNIZE (PARTITION BY k
           MEASURES x.total AS total PATTERN (x NOT FOLLOWED BY y) WITHIN 3 SECONDS
           DEFINE y AS total > x.total);
         CREATE STREAM other_key AS SELECT * FROM spells MATCH_RECOGNIZE (PARTITION BY parity
           MEASURES x.total AS earlier, y.total AS later, TIMED_OUT() AS expired
           ONE ROW PER MATCH SHOW TIMEOUT MATCHES
           PATTERN (x FOLLOWED BY y) WITHIN 1 SECOND DEFINE y AS total > x.total);)",
       .sinks = {{"SAME_KEY", sequence}, {"OTHER_KEY", sequence}},
       .lateness_millis = 500,
       .has_distinct_times = true,
       .needs_one_run = true,
       .ends_without_state = true},
  };
}

std::vector<Scenario> look_backs() {
  return {
      {.name = "look_back",
       .sources = "a",
       .queries = R"(
         CREATE STREAM steps AS SELECT k, v, LAG(v, 2) OVER (PARTITION BY k ORDER BY ROWTIME) earlier,
           SUM(v) OVER (PARTITION BY k ORDER BY ROWTIME ROWS BETWEEN 3 PRECEDING AND CURRENT ROW) total
           FROM a;
         CREATE STREAM highs AS SELECT k, v FROM a
           QUALIFY v > MAX(v) OVER (PARTITION BY k ORDER BY ROWTIME
             RANGE BETWEEN INTERVAL '3' SECOND PRECEDING AND CURRENT ROW EXCLUDE CURRENT ROW);)",
       .sinks = {{"STEPS", sequence}, {"HIGHS", sequence}},
       .lateness_millis = 500,
       .has_late_records = true},
      {.name = "look_back_by_another_key",
       .sources = "a",
       .queries = R"(
         CREATE STREAM firsts AS SELECT k, g, v FROM a
           QUALIFY COUNT(*) OVER (PARTITION BY g ORDER BY ROWTIME
             RANGE BETWEEN INTERVAL '1' SECOND PRECEDING AND CURRENT ROW) = 1;
         CREATE STREAM new_highs AS SELECT * FROM a WINDOW SESSION (1 SECOND)
           WHERE v > (SELECT MAX(v) FROM a WINDOW SESSION (1 SECOND));)",
       .sinks = {{"FIRSTS", multiset}, {"NEW_HIGHS", multiset}},
       .lateness_millis = 500,
       .has_distinct_times = true,
       .ends_without_state = true},
  };
}

}  // namespace

std::vector<Scenario> ordered_scenarios() {
  std::vector<Scenario> list;
  for (const std::vector<Scenario>& some : {patterns(), patterns_that_feed_state(), look_backs()})
    list.insert(list.end(), some.begin(), some.end());
  return list;
}

}  // namespace weir::simulation
