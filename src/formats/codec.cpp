#include "formats/codec.hpp"

#include <utility>

#include "formats/json_codec.hpp"
#include "formats/kafka_codec.hpp"

namespace weir::formats {

std::unique_ptr<Decoder> make_decoder(const Layout& layout, const DecoderOptions& options) {
  switch (layout.format) {
    case Format::json: return make_json_decoder(layout, options);
    case Format::kafka: return make_kafka_decoder(layout.columns.front().type);
  }
  std::unreachable();
}

std::unique_ptr<Encoder> make_encoder(const Layout& layout) {
  switch (layout.format) {
    case Format::json: return make_json_encoder(layout);
    case Format::kafka: return make_kafka_encoder(layout.columns.front().type);
  }
  std::unreachable();
}

}  // namespace weir::formats
