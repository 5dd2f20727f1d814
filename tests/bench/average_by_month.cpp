// The baseline: what a plain program on fast-cpp-csv-parser takes to average the weather's temperature by month.
#include <libfccp/csv.h>

#include <cstdint>
#include <cstdio>
#include <unordered_map>

namespace {

struct Mean {
  int64_t sum = 0;
  int64_t count = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  io::CSVReader<3, io::trim_chars<>> reader(argv[1]);
  reader.read_header(io::ignore_extra_column, "year", "month", "temp");

  std::unordered_map<int, Mean> means;
  for (int year = 0, month = 0, temp = 0; reader.read_row(year, month, temp);) {
    Mean& mean = means[year * 100 + month];
    mean.sum += temp;
    ++mean.count;
  }

  std::puts("year,month,temp");
  for (const auto& [key, mean] : means) {
    std::printf("%d,%d,%.17g\n", key / 100, key % 100, static_cast<double>(mean.sum) / static_cast<double>(mean.count));
  }
}
