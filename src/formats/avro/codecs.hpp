#pragma once

#include <memory>

#include "formats/avro/model.hpp"
#include "formats/common/codec.hpp"

namespace weir::formats::avro {

std::unique_ptr<Decoder> make_avro_decoder(Root writer, Root reader, const Layout& layout,
                                           const DecoderOptions& options);

/// Writes the document's own type. `branch` is null, or the branch of it to write every value as.
std::unique_ptr<Encoder> make_avro_encoder(DocumentPtr document, const Node* branch, const Layout& layout);

}  // namespace weir::formats::avro
