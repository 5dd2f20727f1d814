// Vehicle registrations, nearly all from Shanxi in 2013, with repeated rows and empty cells.

#include <array>
#include <format>

#include "inputs.hpp"
#include "table_writer.hpp"
#include "words.hpp"

namespace hiveless::generator {
namespace {

constexpr int64_t kModels = 3000;
constexpr auto kCities = std::to_array<std::string_view>(
    {"太原市", "运城市", "临汾市", "大同市", "长治市", "晋中市", "吕梁市", "忻州市", "晋城市", "朔州市", "阳泉市"});
constexpr auto kUses = std::to_array<std::string_view>(
    {"公路客运", "公交客运", "旅游客运", "租赁", "警用", "救护", "工程救险", "小学生校车", "消防"});
constexpr auto kBodies =
    std::to_array<std::string_view>({"小型普通客车", "微型普通客车", "中型普通客车", "大型普通客车"});
constexpr auto kFuels = std::to_array<std::string_view>({"汽油", "柴油", "天然气", "混合动力"});
constexpr auto kTyres = std::to_array<std::string_view>({"165/70R13", "175/70R14LT", "185R14C 8PR", "7.00-16\""});

// The columns that the model decides, in the two runs in which the file has them.
struct Model {
  Model(uint64_t seed, int64_t id) : random(Random::of(seed, id)), brand(name_of(random.skewed(90) * 7)) {
    code = std::format("LZW{}BF", 6000 + id);
    maker = brand + "汽车股份有限公司";
  }

  void write_identity(TableWriter& table) { table << code << maker << brand << random.pick_skewed(kBodies); }

  void write_specification(TableWriter& table) {
    const int64_t engine = random.between(400, 499);
    const int64_t weight = random.between(900, 2500);
    const std::string engine_code = std::format("LJ{}Q3", engine);
    table << engine_code << random.between(970, 3000) << Decimal{random.between(70, 300) * 5, 1}
          << random.pick_skewed(kFuels) << random.between(3500, 6000) << random.between(1500, 2000)
          << random.between(1800, 2400);
    // Only a few have a cargo box.
    const bool has_box = random.one_in(10);
    for (int side = 0; side < 3; ++side) has_box ? table << random.between(400, 2500) : table << "";
    table << 2 << random.between(2300, 3500) << random.between(1200, 1700) << random.pick(kTyres) << 4 << weight + 600
          << weight << "" << (random.one_in(3) ? "5-8" : "7") << "" << maker << code << engine_code
          << name_of(engine) + "动力机械有限公司" << "客车";
  }

  Random random;
  std::string brand;
  std::string code;
  std::string maker;
};

void write_sale(TableWriter& table, uint64_t seed, int64_t sale) {
  Random random = Random::of(~seed, sale);
  const auto unless_empty = [&](int64_t percent, std::string_view text) { return random.percent(percent) ? "" : text; };
  Model model(seed, random.skewed(kModels, 4));
  const int64_t month = random.one_in(8) ? 1 : random.between(1, 12);
  table << (random.one_in(40) ? "河北省" : "山西省") << Padded{month, random.one_in(50) ? 2 : 1}
        << random.pick_skewed(kCities) << name_of(random.below(119)) + "县" << (random.one_in(30) ? 2012 : 2013);
  model.write_identity(table);
  table << (random.one_in(9) ? "单位" : "个人")
        << unless_empty(1, random.percent(92) ? "非营运" : random.pick_skewed(kUses))
        << (random.one_in(50) ? random.between(2, 5) : 1);
  model.write_specification(table);
  // The file's `age` is a year of birth, which a stray comma pushes into `sex`.
  table << random.between(1950, 1995) << unless_empty(6, random.percent(70) ? "男性" : "女性");
}

}  // namespace

void write_cars(const Request& request, Destination& destination) {
  TableWriter table(request, destination, "cars/car.txt", ',');
  Random random(request.seed);
  for (int64_t row = 0; row < request.rows; ++row) {
    write_sale(table, request.seed, random.one_in(12) ? row - random.skewed(row + 1) : row);
    if (random.one_in(25)) table.empty_a_cell();
    table.end_row();
  }
}

}  // namespace hiveless::generator
