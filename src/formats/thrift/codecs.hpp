#pragma once

#include <memory>

#include "formats/common/codec.hpp"
#include "formats/thrift/model.hpp"

namespace weir::formats::thrift {

/// `root` is a struct of the document.
std::unique_ptr<Decoder> make_thrift_decoder(DocumentPtr document, const Node& root, const Layout& layout,
                                             const DecoderOptions& options);
std::unique_ptr<Encoder> make_thrift_encoder(DocumentPtr document, const Node& root, const Layout& layout);

}  // namespace weir::formats::thrift
