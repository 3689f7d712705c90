#pragma once

#include <cstddef>
#include <expected>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "functions/function.hpp"

namespace weir::limits {

/// A regular expression, a JSON path, a pattern of a date or the name of a zone.
inline constexpr std::size_t compiled_argument_bytes = 64 * kib;

}  // namespace weir::limits

namespace weir::functions {

/// An argument whose text is compiled, by `T::compile`, before it is used: once if it is a constant,
/// else through a cache of `T::cache_size` entries for each thread. As in ksqlDB, text that does not
/// compile fails each row and not the script.
template <class T>
class Compiled {
 public:
  explicit Compiled(const expr::Operand& argument) {
    const std::optional<Value> text = argument.code->constant();
    if (text && !text->is_null() && text->as_text().size() <= limits::compiled_argument_bytes) {
      constant_ = std::make_shared<const Result>(T::compile(text->as_text()));
    }
  }

  /// Null, with the frame failed, if the text is wrong. It lasts until this thread asks for another T.
  const T* operator()(Value text, Frame& frame) const {
    if (text.as_text().size() > limits::compiled_argument_bytes) {
      frame.fail(quote(text.as_text()) + " is longer than the limit of " +
                 describe_bytes(limits::compiled_argument_bytes));
      return nullptr;
    }
    const Result& result = constant_ ? *constant_ : cached(text.as_text());
    if (result) return &*result;
    frame.fail(result.error());
    return nullptr;
  }

 private:
  using Result = std::expected<T, std::string>;

  static const Result& cached(std::string_view text) {
    thread_local std::map<std::string, Result, std::less<>> cache;
    if (const auto found = cache.find(text); found != cache.end()) return found->second;
    if (cache.size() == T::cache_size) cache.clear();
    return cache.emplace(text, T::compile(text)).first->second;
  }

  std::shared_ptr<const Result> constant_;
};

/// The KernelMaker for a kernel that takes the argument at `Position` compiled.
template <class T, std::size_t Position, Value (*Use)(const T&, Arguments, Frame&)>
BoundKernel with_compiled(const Chosen& call) {
  return [compiled = Compiled<T>(call.arguments[Position])](Arguments arguments, Frame& frame) {
    const T* ready = compiled(arguments[Position], frame);
    return ready == nullptr ? Value() : Use(*ready, arguments, frame);
  };
}

}  // namespace weir::functions
