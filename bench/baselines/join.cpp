// The join workload by hand: each event with the labels that its id has within a minute.
// It merges the two files by time, and takes each to be in order.

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "row.hpp"

namespace {

using baseline::Digits;

constexpr std::int64_t within_millis = 60'000;

struct Reading {
  std::int64_t time = 0;
  std::int64_t value = 0;

  simdjson::error_code take_from(simdjson::dom::object row, baseline::Quoted& /*quoted*/) {
    return row["value"].get(value);
  }
};

struct Label {
  std::int64_t time = 0;
  std::string json;

  simdjson::error_code take_from(simdjson::dom::object row, baseline::Quoted& quoted) {
    std::string_view text;
    const simdjson::error_code error = row["label"].get(text);
    json = quoted(text);
    return error;
  }
};

/// One file: its next row, and by id those before it.
template <class Row>
class Side {
 public:
  Side(const char* path, baseline::Rejects& rejects) : input_(path), rejects_(rejects) { advance(); }

  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] std::int64_t id() const { return id_; }
  [[nodiscard]] const Row& next() const { return next_; }

  /// The rows of an id that are still within reach at `now`.
  std::vector<Row>& recent(std::int64_t id, std::int64_t now) {
    std::vector<Row>& rows = kept_[id];
    rows.erase(rows.begin(), std::ranges::lower_bound(rows, now - within_millis, {}, &Row::time));
    return rows;
  }

  void keep_next() {
    recent(id_, next_.time).push_back(next_);
    advance();
  }

 private:
  void advance() {
    for (std::string_view line; input_.next(line);) {
      simdjson::dom::object row;
      auto error = parser_.parse(line.data(), line.size(), /*realloc_if_needed=*/false).get(row);
      if (!error) error = row["id"].get(id_);
      if (!error) error = row["ts"].get(next_.time);
      if (!error) error = next_.take_from(row, quoted_);
      if (!error) return;
      rejects_.add(line, simdjson::error_message(error));
    }
    has_ended_ = true;
  }

  baseline::Lines input_;
  baseline::Rejects& rejects_;
  simdjson::dom::parser parser_;
  baseline::Quoted quoted_;
  std::int64_t id_ = 0;
  Row next_;
  bool has_ended_ = false;
  std::unordered_map<std::int64_t, std::vector<Row>> kept_;
};

void write(baseline::Output& results, std::int64_t id, const Reading& reading, const Label& label) {
  results.write_line(R"({"e_id":)", Digits()(id), R"(,"sensor":)", Digits()(id), R"(,"reading":)",
                     Digits()(reading.value), R"(,"label":)", label.json, R"(,"event_ms":)",
                     Digits()(reading.time), "}");
}

}  // namespace

int main(int argc, char** argv) {
  return baseline::run_job(argc, argv, 2, [&](baseline::Output& results, baseline::Rejects& rejects) {
    Side<Reading> readings(argv[1], rejects);
    Side<Label> labels(argv[2], rejects);
    while (!readings.has_ended() || !labels.has_ended()) {
      if (labels.has_ended() || (!readings.has_ended() && readings.next().time <= labels.next().time)) {
        for (const Label& label : labels.recent(readings.id(), readings.next().time))
          write(results, readings.id(), readings.next(), label);
        readings.keep_next();
      } else {
        for (const Reading& reading : readings.recent(labels.id(), labels.next().time))
          write(results, labels.id(), reading, labels.next());
        labels.keep_next();
      }
    }
  });
}
