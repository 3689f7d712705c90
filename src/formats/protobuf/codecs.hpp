#pragma once

#include <memory>

#include "formats/common/codec.hpp"
#include "formats/protobuf/model.hpp"

namespace weir::formats::protobuf {

/// A message that keeps its model alive.
using MessagePtr = std::shared_ptr<const Message>;

/// Columns are matched with the reader's fields by name, and those with the writer's by number.
std::unique_ptr<Decoder> compile_decoder(MessagePtr writer, MessagePtr reader, const Layout& layout,
                                         const DecoderOptions& options);

std::unique_ptr<Encoder> compile_encoder(MessagePtr message, const Layout& layout);

}  // namespace weir::formats::protobuf
