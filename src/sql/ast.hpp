#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.hpp"
#include "types/type.hpp"

/// A script as written, with its variables and named types put in. Nothing here has been checked against a
/// catalog.
namespace weir::sql {

struct Name {
  std::string text;  ///< Upper case, unless it was quoted.
  Span span;
  std::string declared;  ///< As written, if it was not quoted.
};

enum class ExprKind : std::uint8_t {
  // Literals. `text` holds a number as written, with its minus sign, or a string's contents.
  null_literal,
  boolean_literal,  ///< `text` is TRUE or FALSE
  integer_literal,  ///< 12
  decimal_literal,  ///< 1.50
  double_literal,   ///< 1.5e3
  string_literal,

  column,     ///< `text`, with `qualifier` if written as s.c
  field,      ///< operands[0]->`text`
  subscript,  ///< operands[0][operands[1]]
  call,       ///< `text`(operands...). `COUNT(v.*)` has no operands, and v as its `qualifier`.
  cast,       ///< CAST(operands[0] AS `type`)
  lambda,     ///< the parameters, each as a column, and last the body

  array,      ///< ARRAY[operands...]
  map,        ///< MAP(key := value, ...), as key, value, key, value
  structure,  ///< STRUCT(name := operand, ...); `type` is a STRUCT with the names, and no field types

  negate,
  unary_plus,
  add,
  subtract,
  multiply,
  divide,
  modulo,
  concatenate,  ///< ||

  equal,
  not_equal,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  is_distinct_from,

  // The negated forms (IS NOT NULL, NOT IN, ...) are a logical_not around these.
  is_null,
  between,  ///< value, low, high
  in_list,  ///< value, then the list
  like,     ///< value, pattern, and the escape if there is one

  logical_not,
  logical_and,  ///< Two or more operands, so that a long chain is not a deep tree.
  logical_or,

  searched_case,  ///< condition, result, ..., and last the ELSE result (a null_literal if absent)
  simple_case,    ///< the value, then as searched_case

  subquery,  ///< (`subquery`), which gives one value
};

struct MatchRecognize;
struct Over;
struct Query;

/// The word before a call in MATCH_RECOGNIZE.
enum class Reach : std::uint8_t { unsaid, running, final };

/// No tree is deeper than limits::sql_depth, so it is safe to walk by recursion.
struct Expr {
  ExprKind kind = ExprKind::null_literal;
  Reach reach = Reach::unsaid;
  Span span;
  std::string text;
  std::optional<Name> qualifier;
  Type type;
  std::vector<Expr> operands;
  std::shared_ptr<const Over> over;  ///< After a call.
  std::shared_ptr<const Query> subquery;
};

/// One entry of WITH (...). The value is a literal.
struct Property {
  Name name;
  Expr value;
};

struct ColumnDefinition {
  Name name;
  Type type;
  /// KEY in a stream, PRIMARY KEY in a table.
  bool is_key = false;
  /// `HEADERS`, which has no name, or `HEADER('name')`.
  bool is_header = false;
  std::optional<std::string> header_name;
  bool not_null = false;
};

/// `[CONSTRAINT name] CHECK (condition)`, written among the columns or after one.
struct Check {
  std::optional<Name> name;
  Expr condition;
};

struct SelectItem {
  Span span;
  std::optional<Expr> expression;  ///< Absent for `*` and `s.*`.
  bool expands_struct = false;     ///< `expression->*`
  std::optional<Name> alias;
  std::optional<Name> star_qualifier;  ///< The s of `s.*`.
};

struct Limit {
  std::uint64_t rows = 0;
  Span span;
};

/// `name`, `'file'` or `(query)`, then `[[[AS] alias] MATCH_RECOGNIZE (...)] [[AS] alias]`.
struct Source {
  Name name;  ///< For a subquery it has no text, and spans the parentheses.
  bool is_file = false;
  std::shared_ptr<const Query> subquery;
  std::shared_ptr<const MatchRecognize> recognize;
  std::optional<Name> alias;
};

/// `WITHIN length [GRACE PERIOD length]` or `WITHIN (before, after) ...`, in milliseconds.
struct Within {
  Span span;
  std::int64_t before = 0;
  std::int64_t after = 0;
  std::optional<std::int64_t> grace;
};

/// `[INNER | LEFT | RIGHT | FULL [OUTER]] JOIN source [WITHIN ...] ON condition`
struct Join {
  enum class Kind : std::uint8_t { inner, left, right, full };
  Span span;
  Kind kind = Kind::inner;
  Source source;
  std::optional<Within> within;
  Expr condition;
};

/// `WINDOW [name] TUMBLING | HOPPING | SESSION (...)`, in milliseconds.
struct WindowClause {
  enum class Kind : std::uint8_t { tumbling, hopping, session };
  Span span;
  Kind kind = Kind::tumbling;
  std::int64_t size = 0;  ///< Of a session, its gap.
  std::int64_t advance = 0;
  std::optional<std::int64_t> retention;
  std::optional<std::int64_t> grace;
};

enum class Emit : std::uint8_t { unsaid, changes, final };

/// `SELECT items FROM source [joins] [WINDOW ...] [WHERE condition] [GROUP BY expressions]
/// [PARTITION BY expressions] [HAVING condition] [QUALIFY condition] [EMIT CHANGES | FINAL]`
struct Select {
  Span span;
  std::vector<SelectItem> items;
  Source source;
  std::vector<Join> joins;
  std::optional<WindowClause> window;
  std::optional<Expr> where;
  std::vector<Expr> group_by;
  std::vector<Expr> partition_by;
  std::optional<Expr> having;
  std::optional<Expr> qualify;
  Emit emit = Emit::unsaid;
  Span emit_span;
};

/// `name AS (query)`
struct NamedQuery {
  Name name;
  std::shared_ptr<const Query> query;
};

/// `[WITH named, ...] select [UNION ALL select]... [LIMIT n]`
/// Queries lie no deeper inside one another than limits::sql_depth.
struct Query {
  Span span;
  std::vector<NamedQuery> named;
  std::vector<Select> branches;
  std::optional<Limit> limit;
};

/// `CREATE [OR REPLACE] [SOURCE] STREAM|TABLE [IF NOT EXISTS] name [(columns)] [WITH (...)] [AS query]`
/// A statement never has both columns and a query.
struct CreateStream {
  Name name;
  bool is_table = false;
  bool or_replace = false;
  bool is_source = false;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  std::vector<Check> checks;
  std::vector<Property> properties;
  std::optional<Query> query;
};

/// `CREATE VIEW [IF NOT EXISTS] name AS query`
struct CreateView {
  Name name;
  bool if_not_exists = false;
  Query query;
};

/// `INSERT INTO stream [WITH (...)] query`
struct InsertSelect {
  Name target;
  std::vector<Property> properties;
  Query query;
};

/// `INSERT INTO stream [(columns)] VALUES (expressions), ...`
struct InsertValues {
  struct Tuple {
    Span span;
    std::vector<Expr> values;
  };
  Name target;
  std::vector<Name> columns;
  std::vector<Tuple> rows;
};

/// `DROP STREAM|TABLE|VIEW [IF EXISTS] name [DELETE TOPIC]`
struct Drop {
  Name name;
  bool is_table = false;
  bool if_exists = false;
  std::optional<Span> delete_topic;
};

/// `ALTER STREAM|TABLE name ADD [COLUMN] column type, ...`
struct AlterStream {
  Name name;
  bool is_table = false;
  std::vector<ColumnDefinition> added;
};

/// `SET 'name'='value'` or `UNSET 'name'`
struct Set {
  Name name;  ///< Keeps its letter case.
  std::optional<Name> value;
};

/// `PRINT topic [FROM BEGINNING] [INTERVAL n] [LIMIT n]`
struct Print {
  Name topic;  ///< Keeps its letter case, quoted or not.
  std::uint64_t interval = 1;
  std::optional<Limit> limit;
};

using Statement =
    std::variant<CreateStream, CreateView, InsertSelect, InsertValues, Drop, AlterStream, Set, Query, Print>;

}  // namespace weir::sql
