// hiveless-generate: made-up inputs for the workflows, the same bytes for the same call on any machine.

#include <CLI/CLI.hpp>
#include <format>
#include <map>

#include "inputs.hpp"

namespace hiveless::generator {
namespace {

using Writer = void (*)(const Request&, Destination&);

// Judged from a trial run, as some inputs must know their length before their first row.
int64_t rows_for_bytes(Writer write, Request trial, int64_t bytes) {
  // The second trial is nearer the real size, on which the width of a row depends a little.
  trial.rows = 100;
  int64_t rows = 0;
  for (int round = 0; round < 2; ++round) {
    Destination counter;
    write(trial, counter);
    rows = bytes * trial.rows / counter.bytes();
    trial.rows = std::clamp<int64_t>(rows, 1, 50000);
  }
  return rows;
}

int run(int argc, char** argv) {
  const std::map<std::string, Writer> writers = {{"weather", write_china_all}, {"sogou", write_sogou},
                                                 {"cars", write_cars},         {"taobao", write_user_table},
                                                 {"repo", write_quotes},       {"weibo", write_weibo},
                                                 {"isd-lite", write_isd_lite}, {"small-user", write_small_user}};
  std::vector<std::string> names = {"weather", "sogou", "cars", "taobao", "repo", "weibo"};
  std::string folder;
  Request request;
  int64_t bytes = 0;

  CLI::App app("Writes made-up inputs for the workflows, with the skew and the dirt of the real files.");
  app.footer("Example:\n  hiveless-generate --dir big --bytes 500M weather sogou");
  app.add_option("INPUT", names, "Which inputs; by default all but the raw forms isd-lite and small-user")
      ->check(CLI::IsMember(writers));
  app.add_option("--dir", folder, "The folder to use as DATA")->required()->check([](const std::string& text) {
    return text.empty() ? "must name a folder" : "";
  });
  CLI::Option_group* size = app.add_option_group("Size of each input");
  size->add_option("--rows", request.rows, "Rows")->check(CLI::Range(int64_t{0}, int64_t{100'000'000'000}));
  size->add_option("--bytes", bytes, "About so many bytes, such as 500M")
      ->transform(CLI::AsSizeValue(true))
      ->check(CLI::Range(int64_t{1}, int64_t{10'000'000'000'000}));
  size->require_option(1);
  app.add_option("--seed", request.seed, "Another seed gives other rows")->capture_default_str();
  app.add_flag("--clean", request.clean, "No ragged rows, junk in number columns or broken JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  for (const std::string& name : names) {
    const Writer write = writers.at(name);
    if (bytes > 0) request.rows = rows_for_bytes(write, request, bytes);
    Destination destination(folder);
    write(request, destination);
    destination.finish();
  }
  return 0;
}

}  // namespace
}  // namespace hiveless::generator

int main(int argc, char** argv) {
  try {
    return hiveless::generator::run(argc, argv);
  } catch (const std::exception& error) {
    std::fputs(std::format("hiveless-generate: {}\n", error.what()).c_str(), stderr);
    return 1;
  }
}
