#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "library/graph.hpp"
#include "types/value.hpp"
#include "weir/records.hpp"

namespace weir::library {

/// Writes a program's keys and values as the streams that read a topic expect them.
class TypedWriter {
 public:
  /// Of several streams, it takes the one that the types fit best. The plan must outlive it.
  /// Throws UsageError if they fit none.
  TypedWriter(const plan::Plan& plan, const std::string& topic, const detail::Schema& key,
              const detail::Schema& value);
  TypedWriter(const TypedWriter&) = delete;
  TypedWriter& operator=(const TypedWriter&) = delete;
  TypedWriter(TypedWriter&&) = delete;
  TypedWriter& operator=(TypedWriter&&) = delete;
  ~TypedWriter();

  /// Gives the message its key and value, and its event type. Throws UsageError or RunError.
  void write(Value key, Value value, std::optional<v1::Window> window, Arena& arena, v1::Message& message);

 private:
  class StreamWriter;

  bool is_variant_;
  /// One, or one for each alternative.
  std::vector<StreamWriter> writers_;
};

}  // namespace weir::library
