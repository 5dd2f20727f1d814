// EXPLAIN, EXPLAIN ANALYZE and EXPLAIN PIPELINE.
#pragma once

#include "driver/query_statements.hpp"

namespace hiveless {

// Returns the text to print. `output` is how the session writes the rows of a query.
std::string explain_statement(const ast::Explain& explain, const OutputOptions& output, QueryStatements& statements,
                              QueryContext& context);

}  // namespace hiveless
