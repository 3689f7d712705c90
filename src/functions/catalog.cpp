#include "functions/catalog.hpp"

#include "base/text.hpp"

namespace weir::functions {

expr::ExpressionPtr bind(expr::Call& call) {
  throw ScriptError(call.syntax().span, "unknown function " + quote(call.syntax().text),
                    "functions are not supported yet");
}

}  // namespace weir::functions
