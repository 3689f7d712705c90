#include "library/errors.hpp"

#include <array>
#include <new>
#include <string_view>

#include "base/error.hpp"
#include "weir/error.hpp"

namespace weir::library {
namespace {

struct Rewording {
  std::string_view start;
  std::string_view hint;
};

constexpr auto rewordings = std::to_array<Rewording>({
    {"set IDLE_TIMEOUT on", "give its source an idle_timeout, as in {.idle_timeout = 10s}"},
    {"add WITHIN after it", "give it one, as in .within(1h)"},
    {"say how long to wait, as in PATTERN", "say how long to wait, as in .within(15min)"},
    {"watermarks do not travel through sinks",
     "watermarks do not travel through sinks: go on from the stream itself, and do not read its topic"},
    {"name the column that holds it: add TIMESTAMP",
     R"(name the field that holds it: {.time_field = "name"} for a stream(), or TIMESTAMP='name' in SQL)"},
    {"paths in a script are relative", "the builder's paths are relative to the working directory"},
});

}  // namespace

void throw_as_public_error() {
  try {
    throw;
  } catch (const v1::Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const Error& error) {
    throw v1::Error(error.what(), error.hint());
  } catch (const std::exception& error) {
    throw v1::Error(error.what());
  }
}

std::string in_builder_words(const std::string& hint) {
  for (const Rewording& rewording : rewordings) {
    if (hint.starts_with(rewording.start)) return std::string(rewording.hint);
  }
  return hint;
}

}  // namespace weir::library
