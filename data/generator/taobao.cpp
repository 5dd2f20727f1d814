// A month of shoppers' actions, from 18 November to 18 December 2014, with a peak on the 12th.

#include <array>
#include <format>
#include <functional>

#include "inputs.hpp"
#include "table_writer.hpp"
#include "words.hpp"

namespace hiveless::generator {
namespace {

constexpr int64_t kView = 1;
constexpr int64_t kPurchase = 4;
constexpr int64_t kDays = 31;
constexpr int64_t kDouble12 = 24;

struct Action {
  int64_t user;
  int64_t item;
  int64_t behavior;
  int64_t category;
  std::string_view date;
};

std::array<std::string, kDays> make_dates() {
  std::array<std::string, kDays> dates;
  for (int64_t day = 0; day < kDays; ++day) {
    dates[day] = day < 13 ? std::format("2014-11-{}", 18 + day) : std::format("2014-12-{:02}", day - 12);
  }
  return dates;
}

// A shopper often comes back to the item before, which makes repeated rows.
void for_each_action(const Request& request, const std::function<void(const Action&)>& visit) {
  const std::array<std::string, kDays> dates = make_dates();
  const int64_t users = std::max<int64_t>(request.rows / 1000, 60);
  const int64_t items = request.rows / 2 + 1;
  const int64_t categories = std::clamp<int64_t>(request.rows / 100, 40, 9000);
  // One action in a hundred is a purchase; a small input needs more for its tables to have rows.
  const int64_t purchase_percent = std::clamp<int64_t>(60000 / (request.rows + 1), 1, 15);
  Random random(request.seed);
  Action action{};
  int64_t day = 0;
  for (int64_t row = 0; row < request.rows; ++row) {
    if (row == 0 || random.one_in(20)) {
      const int64_t user = random.skewed(users, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(users / 4))));
      action.user = Random::of(request.seed, user).between(1000, 142000000);
    }
    if (row == 0 || random.percent(55)) {
      Random item = Random::of(~request.seed, random.skewed(items, 256));
      action.item = item.between(1000, 404000000);
      action.category = 2 + item.skewed(categories, 8) * 7919 % 14000;
      day = random.one_in(12) ? kDouble12 : random.below(kDays);
      action.date = dates[day];
    }
    action.behavior = random.percent(purchase_percent * (day == kDouble12 ? 3 : 1)) ? kPurchase
                      : random.percent(5)                                           ? random.between(2, 3)
                                                                                    : kView;
    visit(action);
  }
}

}  // namespace

void write_user_table(const Request& request, Destination& destination) {
  TableWriter table(request, destination, "taobao/user_table.txt", '\t');
  Random random(request.seed + 1);
  int64_t id = 0;
  for_each_action(request, [&](const Action& action) {
    table << ++id << action.user << action.item << action.behavior << action.category << action.date
          << kProvinces[action.user % std::ssize(kProvinces)];
    if (random.one_in(300)) table.empty_a_cell(1);
    table.end_row();
  });
}

void write_small_user(const Request& request, Destination& destination) {
  TableWriter table(request, destination, "taobao/small_user.csv", ',');
  destination.write_line("user_id,item_id,behavior_type,user_geohash,item_category,time");
  Random random(request.seed + 1);
  for_each_action(request, [&](const Action& action) {
    std::string geohash;
    if (random.one_in(3)) append_hex(geohash, random.next(), 7);
    table << action.user << action.item << action.behavior << geohash << action.category
          << std::format("{} {:02}", action.date, random.below(24));
    table.end_row();
  });
}

}  // namespace hiveless::generator
