#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/common/codec.hpp"
#include "formats/serde/schemas.hpp"

/// The codec for a layout of any format. A framed format needs a store, which must outlive its codecs.
namespace weir::formats {

enum class Direction : std::uint8_t { read, write };

/// Why the format, or the layout's schema, cannot hold the columns, if it cannot.
std::optional<std::string> find_unsupported(const Layout& layout, Direction direction);

/// The layout has at least one column, and find_unsupported() has no objection to it.
std::unique_ptr<Decoder> make_decoder(const Layout& layout, const DecoderOptions& options = {},
                                      SchemaStore* store = nullptr);
/// A framed format registers its schema for `topic` when it first encodes.
std::unique_ptr<Encoder> make_encoder(const Layout& layout, SchemaStore* store = nullptr,
                                      std::string_view topic = {});

/// For the rows of a CSV or Avro file. `layout` has the columns to find in them, and the source's schema.
std::unique_ptr<Decoder> make_row_decoder(const RowForm& form, const Layout& layout,
                                          const DecoderOptions& options);

/// Finds the schema that the bytes of a framed format were written with. One thread uses it.
class WriterFinder {
 public:
  struct Writer {
    std::int32_t id = 0;
    const Schema* schema = nullptr;  ///< Lasts as long as the finder. For Protobuf, the message.
    std::string_view body;           ///< The bytes after the frame.
  };

  virtual ~WriterFinder() = default;

  /// Bytes without a frame, an unknown id and a schema of another language are `decode` faults.
  [[nodiscard]] virtual Verdict find(const Payload& payload, Writer& writer) = 0;
};

std::unique_ptr<WriterFinder> make_writer_finder(Format format, SchemaStore& store);

}  // namespace weir::formats
