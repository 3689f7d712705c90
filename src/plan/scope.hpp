#pragma once

#include <map>
#include <string>
#include <vector>

#include "expr/compiler.hpp"
#include "plan/catalog.hpp"

namespace weir::plan {

/// The columns that expressions over one stream can see. Reading a column marks it as used.
class Scope {
 public:
  /// `alias` is what the statement calls the stream.
  Scope(const Catalog& catalog, Stream& stream, std::string alias);

  [[nodiscard]] const Stream& stream() const { return stream_; }

  /// The position in a row of the column that a reference names. Throws ScriptError.
  [[nodiscard]] std::size_t resolve(const sql::Expr& reference) const;
  void require_own(const sql::Name& qualifier) const;

  expr::Labelled read(std::size_t position);
  expr::Labelled compile(const sql::Expr& expression, expr::NullLogic nulls = expr::NullLogic::ksqldb);
  /// As compile(), for the BOOLEAN expression of a `clause`.
  expr::Labelled compile_condition(const sql::Expr& condition, std::string_view clause,
                                   expr::NullLogic nulls);

  /// The positions that the last compiled expression reads.
  [[nodiscard]] const std::vector<std::size_t>& last_read() const { return last_read_; }

 private:
  [[nodiscard]] std::string hint_for(const sql::Expr& reference) const;

  const Catalog& catalog_;
  Stream& stream_;
  std::string alias_;
  std::map<std::string, std::size_t> positions_;
  std::vector<std::size_t> last_read_;
};

}  // namespace weir::plan
