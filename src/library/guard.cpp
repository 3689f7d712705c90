#include "library/guard.hpp"

#include <fmt/format.h>

#include <new>

#include "base/text.hpp"
#include "library/cells.hpp"

namespace weir::library {
namespace {

Fault null_fault(std::string_view label, const Given& given) {
  const auto find = [](Value value, const detail::Schema* schema) {
    return schema != nullptr ? find_unexpected_null(value, *schema) : std::nullopt;
  };
  const auto explain = [&](const std::string& path, std::string_view whole) {
    return fmt::format("{} is null or missing, and {} takes it as a type that is not a std::optional",
                       path.empty() ? fmt::format("the {}", whole) : fmt::format("{} of the {}", path, whole),
                       label);
  };
  if (const std::optional<std::string> path = find(given.value, given.value_schema))
    return {.stage = FaultStage::type, .message = explain(*path, "value"), .path = *path};
  if (const std::optional<std::string> path = find(given.key, given.key_schema))
    return {.stage = FaultStage::key, .message = explain(*path, "key")};
  return {.stage = FaultStage::type, .message = explain("a part", "arguments")};
}

}  // namespace

Fault fault_of_exception(std::string_view label, const Given& given) {
  constexpr std::size_t most_characters = 2000;
  try {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const detail::UnexpectedNull&) {
    return null_fault(label, given);
  } catch (const std::exception& thrown) {
    return {.stage = FaultStage::expression,
            .message = fmt::format("{} failed: {}", label, printable(thrown.what(), most_characters))};
  } catch (...) {
    return {.stage = FaultStage::expression,
            .message = fmt::format("{} threw what is not a std::exception", label)};
  }
}

}  // namespace weir::library
