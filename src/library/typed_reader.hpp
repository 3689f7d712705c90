#pragma once

#include <memory>
#include <optional>
#include <string>

#include "library/typed_part.hpp"
#include "weir/records.hpp"

namespace weir::library {

/// Reads what an application has written to a topic, as a program's types.
class TypedReader {
 public:
  /// They last until the next read, and no longer than the message.
  struct Read {
    Value key;
    Value value;
    std::optional<v1::Window> window;
  };

  /// Of several streams that write to the topic, it takes the first that the types fit. The plan and the
  /// schemas must outlive it. Throws UsageError if they fit none.
  TypedReader(const plan::Plan& plan, const std::string& topic, const detail::Schema& key,
              const detail::Schema& value);

  /// Throws UsageError, also at a null that the types cannot hold.
  Read read(const v1::Message& message);

 private:
  struct Part {
    const detail::Schema* schema = nullptr;
    /// Absent for NoKey.
    std::optional<TypedPart> typed;
    std::unique_ptr<formats::Decoder> decoder;
    formats::Payload payload;

    void open(const formats::Layout& layout, formats::SchemaStore* schemas);
    Value read(Bytes bytes, Arena& arena);
  };

  Part key_;
  Part value_;
  std::optional<formats::Windowing> window_;
  Arena arena_;
};

}  // namespace weir::library
