#include "connectors/mysql/export.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "connectors/mysql/delete_rows.hpp"
#include "connectors/mysql/export_plan.hpp"
#include "connectors/mysql/new_table.hpp"
#include "connectors/mysql/row_sender.hpp"
#include "connectors/mysql/time_zone.hpp"

namespace hiveless::mysql {
namespace {

// Each batch costs three round trips, so batches are larger than the default.
constexpr size_t kBatchSizeFactor = 4;

// The mode is replaced, since the server's may change how text is read. Only its rules on zero dates are kept.
constexpr std::string_view kStrictSession =
    "SET SESSION sql_notes = 1, sql_safe_updates = 0, sql_select_limit = 18446744073709551615, "
    "sql_mode = concat_ws(',', 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', "
    "if(find_in_set('NO_ZERO_DATE', @@sql_mode), 'NO_ZERO_DATE', NULL), "
    "if(find_in_set('NO_ZERO_IN_DATE', @@sql_mode), 'NO_ZERO_IN_DATE', NULL))";

void check_options(const ExportOptions& options) {
  if (options.update_key.empty() && !options.update_mode.empty()) throw UsageError("--update-mode needs --update-key");
  if (!options.primary_key.empty() && !options.create_table) throw UsageError("--primary-key needs --create-table");
  if (!options.update_key.empty() && options.update_mode != "allowinsert" &&
      (options.replace || options.create_table)) {
    throw UsageError("an empty table has no rows to update; add --update-mode allowinsert");
  }
}

// The rows before the first invalid one are still sent, since the server may reject an earlier one.
size_t count_rows_to_send(SourceBatch& batch) {
  if (batch.get_error_policy() == ErrorPolicy::reject) {
    batch.throw_if_row_errors();
  } else if (!batch.get_failed_rows().empty()) {
    return std::lower_bound(batch.rows().begin(), batch.rows().end(), batch.get_failed_rows().front().row) -
           batch.rows().begin();
  }
  return batch.rows().size();
}

class Export {
 public:
  Export(const ExportOptions& options, QueryContext& context)
      : options_(options), context_(context), connection_(options.connection) {}

  void run() {
    connection_.execute(kStrictSession);
    const std::optional<Table> table = find_table(connection_, options_.table, options_.cell_format);
    if (!table && !options_.create_table) {
      throw Error(format_text("there is no table {}; --create-table makes it", quote_for_message(options_.table)));
    }
    if (table && options_.replace) check_visible_foreign_keys(connection_, *table);
    sqoop::Source source(options_.source, context_);
    if (table) return load_table(*table, source);

    if (!source.has_names()) throw UsageError("--create-table needs the columns' names: use --schema or --columns");
    const std::string& key = options_.primary_key.empty() ? options_.update_key : options_.primary_key;
    NewTable created(connection_, options_.table, source.columns(), resolve_key_columns(source.columns(), key));
    load_table(find_table(connection_, created.staging_name(), options_.cell_format).value(), source);
    created.publish();
  }

 private:
  // An exception before COMMIT ends the session, and the server then rolls back.
  void load_table(const Table& table, sqoop::Source& source) {
    Targets targets = match_columns(source, table);
    preserve_instants(connection_, table, source.columns(), targets);
    connection_.execute("START TRANSACTION");
    const Statement statement = choose_statement(connection_, table, targets, options_);
    RowSender sender(connection_, statement);
    if (options_.replace) delete_all_rows(connection_, table);
    send_all(source, targets, statement, sender);
    commit();
    if (statement.kind() == Statement::Kind::update && sender.matched_row_count() != context_.rows_out) {
      context_.warnings.push_back(
          format_text("{} rows matched {} of the table; --update-mode allowinsert inserts the others",
                      context_.rows_out.load(), sender.matched_row_count()));
    }
  }

  void send_all(sqoop::Source& source, const Targets& targets, const Statement& statement, RowSender& sender) {
    OrderedSection send_section;
    // One thread encodes a batch while the other waits for the server.
    const ReadParallelism parallelism{std::min<size_t>(context_.thread_count, 2),
                                      context_.chunk_bytes * kBatchSizeFactor};
    source.read(parallelism, [&](SourceBatch& batch, Task& task) {
      std::vector<StringSpan> cells;
      cells.reserve(targets.size());
      for (size_t column = 0; column < targets.size(); ++column) {
        const TableColumn& target = *targets[column].column;
        cells.push_back(target.convert_cells(source.get_cells(batch, column, target.has_custom_null_marker()), batch));
      }
      const size_t count = count_rows_to_send(batch);
      for (StringSpan& column : cells) column = column.first(count);
      const EncodedRows rows = statement.encode(cells, batch.arena());
      task.run_in_order(send_section, [&] {
        const std::optional<RejectedRow> rejected = sender.send(rows);
        if (!rejected) {
          context_.rows_out += rows.size();
          return;
        }
        batch.defer(batch.rows()[rejected->row],
                    [reason = add_time_zone_advice(rejected->reason, targets)](const SourceLocation& location) {
                      throw Error(location, "the server refused the row: " + reason);
                    });
        task.stop();
      });
    });
  }

  void commit() {
    // Detects a lost session before COMMIT, while the rollback is still certain.
    connection_.execute("DO 0");
    try {
      connection_.execute("COMMIT");
    } catch (const ServerError& error) {
      if (!error.is_connection_lost()) throw;
      throw Error(
          format_text("{}; that was during COMMIT, so the table has either all the rows or none", error.what()));
    }
  }

  const ExportOptions& options_;
  QueryContext& context_;
  Connection connection_;
};

}  // namespace

void export_rows(const ExportOptions& options, QueryContext& context) {
  check_options(options);
  Export(options, context).run();
}

}  // namespace hiveless::mysql
