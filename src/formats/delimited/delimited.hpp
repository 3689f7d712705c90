#pragma once

#include <memory>

#include "base/record.hpp"
#include "formats/common/codec.hpp"

/// One line of CSV, without its line end. No column is nested.
namespace weir::formats::delimited {

/// For a Kafka record: the fields are the columns, in their order.
std::unique_ptr<Decoder> make_decoder(const Layout& layout, const DecoderOptions& options);
std::unique_ptr<Encoder> make_encoder(const Layout& layout);

/// Reads one field as a STRING, whatever the others are, and NULL if the line is too short to have it.
std::unique_ptr<Decoder> make_field_decoder(char delimiter, std::size_t position);

/// For a row of a CSV file, which has the form's delimiter, and is matched to the columns by the
/// form's header if there is one.
std::unique_ptr<Decoder> make_row_decoder(const RowForm& form, const Layout& layout,
                                          const DecoderOptions& options);

}  // namespace weir::formats::delimited
