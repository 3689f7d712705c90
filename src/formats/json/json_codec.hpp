#pragma once

#include "formats/common/codec.hpp"

namespace weir::formats {

std::unique_ptr<Decoder> make_json_decoder(const Layout& layout, const DecoderOptions& options);
std::unique_ptr<Encoder> make_json_encoder(const Layout& layout);

}  // namespace weir::formats
