#include "console/assets.hpp"

#include <algorithm>
#include <array>

namespace weir::console {
namespace {

struct Asset {
  std::string_view name;
  std::string_view text;
};

constexpr auto assets = std::to_array<Asset>({
#include "assets.inc"
});

std::string_view type_of(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<Response> find_asset(std::string_view name) {
  const auto* asset = std::ranges::find(assets, name, &Asset::name);
  if (asset == assets.end()) return std::nullopt;
  return Response{.body = std::string(asset->text), .type = type_of(name)};
}

}  // namespace weir::console
