#pragma once

#include <memory>

#include "formats/common/codec.hpp"

namespace weir::formats {

std::unique_ptr<Decoder> make_json_decoder(const Layout& layout, const DecoderOptions& options);
std::unique_ptr<Encoder> make_json_encoder(const Layout& layout);

struct Place;
/// Writes the columns as a schema has them. Throws UsageError if they do not fit it.
std::unique_ptr<Encoder> make_json_encoder(const Layout& layout, const Place& root);

}  // namespace weir::formats
