#pragma once

#include <span>

#include "plan/catalog.hpp"
#include "sql/ast.hpp"

namespace weir::plan {

/// What a CREATE STREAM or CREATE TABLE without a query declares. Throws ScriptError.
Stream bind_source(const sql::CreateStream& statement, Catalog& catalog);

/// Adds columns to those that the stream has. Throws ScriptError.
void declare_columns(std::span<const sql::ColumnDefinition> columns, Stream& stream);

}  // namespace weir::plan
