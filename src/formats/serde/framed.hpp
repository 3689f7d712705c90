#pragma once

#include <memory>
#include <string_view>

#include "formats/common/codec.hpp"
#include "formats/serde/schemas.hpp"

/// The formats whose bytes name a schema in a registry.
namespace weir::formats {

std::unique_ptr<Decoder> make_framed_decoder(const Layout& layout, const DecoderOptions& options,
                                             SchemaStore& store);
std::unique_ptr<Encoder> make_framed_encoder(const Layout& layout, SchemaStore& store,
                                             std::string_view topic);

}  // namespace weir::formats
