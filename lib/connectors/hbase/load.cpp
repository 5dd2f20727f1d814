#include "connectors/hbase/load.hpp"

#include <deque>
#include <set>

#include "common/format.hpp"
#include "connectors/hbase/families.hpp"
#include "connectors/hbase/put_encoder.hpp"

namespace hiveless::hbase {
namespace {

constexpr size_t kMaxConnections = 32;

// One connection, which sends its share of the keys in input order, each request after the last was confirmed.
class PutChannel {
 public:
  explicit PutChannel(const Endpoint& endpoint) : gateway_(endpoint) {}

  void send_in_order(const PutRequest& request, Task& task, QueryContext& context) {
    task.run_in_order(send_section_, [&] {
      if (request.keys.empty()) return;
      check_no_timed_out_key(request);
      unconfirmed_row_count_ = request.row_count;
      put(request);
      context.rows_out += std::exchange(unconfirmed_row_count_, 0);
    });
  }

  size_t unconfirmed_row_count() const { return unconfirmed_row_count_; }

 private:
  void put(const PutRequest& request) {
    for (RetryPolicy retries(gateway_.options().max_retries);;) {
      try {
        // The keys in the body override the one in the path.
        if (gateway_.request("PUT", "/rows", request.cell_set).is_not_found())
          throw Error("the table or family no longer exists");
        return;
      } catch (const TransientError& failure) {
        if (failure.is_timeout()) timed_out_keys_.insert(request.keys.begin(), request.keys.end());
        retries.wait_before_retry(failure);
      }
    }
  }

  // A request that timed out may still be applied, and overwrite a newer row with one of its keys.
  void check_no_timed_out_key(const PutRequest& request) const {
    for (const std::string_view key : request.keys) {
      if (!timed_out_keys_.contains(key)) continue;
      throw Error(
          format_text("key {} comes again after a request with it timed out, so its last row might not win; "
                      "raise --timeout",
                      quote_for_message(key)));
    }
  }

  OrderedSection send_section_;
  Gateway gateway_;
  std::set<std::string, std::less<>> timed_out_keys_;
  size_t unconfirmed_row_count_ = 0;
};

std::string describe_progress(const std::deque<PutChannel>& channels, uint64_t stored_row_count) {
  size_t unconfirmed = 0;
  for (const PutChannel& channel : channels) unconfirmed += channel.unconfirmed_row_count();
  return format_text("{} rows were stored{}; it is safe to run this again", stored_row_count,
                     unconfirmed == 0 ? "" : format_text(", and up to {} more may be", unconfirmed));
}

// Each batch goes through the channels one after another, so with a thread for each batch all the channels are busy.
void send_all(const LoadOptions& options, Gateway& gateway, std::deque<PutChannel>& channels, QueryContext& context) {
  sqoop::Source source(options.source, context);
  if (!source.has_names() && !source.columns().empty()) {
    throw UsageError("the cells need the columns' names: use --columns, --names or --schema");
  }
  const PutEncoder encoder(source, options);
  if (options.create_table) ensure_family_exists(gateway, options.family);

  std::atomic<size_t> rows_without_cells = 0;
  const ReadParallelism parallelism{channels.size(), context.chunk_bytes * ((channels.size() + 1) / 2)};
  source.read(parallelism, [&](SourceBatch& batch, Task& task) {
    const EncodedBatch encoded = encoder.encode(batch);
    rows_without_cells += encoded.rows_without_cells;
    for (size_t channel = 0; channel < channels.size(); ++channel)
      channels[channel].send_in_order(encoded.channels[channel], task, context);
  });
  if (rows_without_cells == 0) return;
  context.warnings.push_back(format_text(
      "{} rows were not stored: they have only NULLs outside the key; see --add-row-key", rows_without_cells.load()));
}

}  // namespace

void load_rows(const LoadOptions& options, QueryContext& context) {
  if (options.connections == 0 || options.connections > kMaxConnections) {
    throw UsageError(format_text("--connections must be from 1 to {}", kMaxConnections));
  }
  if (options.family.empty()) throw UsageError("--column-family is empty");
  const Endpoint endpoint(options.gateway);
  Gateway gateway(endpoint);
  std::deque<PutChannel> channels;
  while (channels.size() < options.connections) channels.emplace_back(endpoint);
  try {
    if (!options.create_table) {
      check_has_family(gateway, read_families(gateway), options.family, "; --hbase-create-table makes it");
    }
    send_all(options, gateway, channels, context);
  } catch (const UsageError& error) {
    if (context.rows_out == 0) throw;
    throw UsageError(format_text("{}\n{}", error.what(), describe_progress(channels, context.rows_out)));
  } catch (const Error& error) {
    throw Error(format_text("{}\n{}", error.what(), describe_progress(channels, context.rows_out)));
  }
}

}  // namespace hiveless::hbase
