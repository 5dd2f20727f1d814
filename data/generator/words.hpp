#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace hiveless::generator {

inline constexpr auto kProvinces = std::to_array<std::string_view>(
    {"山东", "四川", "新疆", "内蒙古", "黑龙江", "云南", "广东", "河北", "山西", "辽宁", "吉林", "江苏",
     "浙江", "安徽", "福建", "江西",   "河南",   "湖北", "湖南", "广西", "海南", "贵州", "西藏", "陕西",
     "甘肃", "青海", "宁夏", "北京",   "天津",   "上海", "重庆", "台湾", "香港", "澳门"});

// Appends `number` written in Chinese characters as its digits, so different numbers give different names.
void append_name(std::string& text, int64_t number);
std::string name_of(int64_t number);

// Appends the low `count` hexadecimal digits of `bits`.
void append_hex(std::string& text, uint64_t bits, int count);

}  // namespace hiveless::generator
