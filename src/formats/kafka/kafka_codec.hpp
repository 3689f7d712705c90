#pragma once

#include "formats/common/codec.hpp"

namespace weir::formats {

// The bytes of Kafka's own serializers: big-endian numbers, bare UTF-8, raw bytes.
std::unique_ptr<Decoder> make_kafka_decoder(const Type& type);
std::unique_ptr<Encoder> make_kafka_encoder(const Type& type);

}  // namespace weir::formats
