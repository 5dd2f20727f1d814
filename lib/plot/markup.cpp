#include "plot/markup.hpp"

#include <algorithm>
#include <array>

#include "common/format.hpp"
#include "common/utf8.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kPageStyle = R"(
body { max-width: 920px; margin: 2em auto; padding: 0 1em; color: #222; background: #fff; font: 15px/1.5 sans-serif; }
h2 { margin-top: 2.2em; padding-bottom: .2em; border-bottom: 2px solid #4477aa; }
h3 { margin: 1.6em 0 .4em; font-size: 1.05em; }
nav a { margin-right: 1.2em; color: #36618e; }
svg, img { max-width: 100%; height: auto; }
figure { margin: 1em 0; overflow-x: auto; contain: paint; }
figcaption { margin-top: .3em; color: #666; font-size: .9em; }
table { border-collapse: collapse; }
th, td { padding: .2em .9em; border-bottom: 1px solid #e2e2e2; text-align: left; vertical-align: top; }
th { background: #f2f5f9; }
td { white-space: pre-wrap; overflow-wrap: break-word; max-width: 36em; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
)";

bool is_xml_character(int32_t code) {
  return code == '\t' || code == '\n' || code == '\r' || (code >= ' ' && code != 0xFFFE && code != 0xFFFF);
}

}  // namespace

std::string escape_markup(std::string_view text) {
  constexpr std::string_view kSpecial = "<>&\"'";
  constexpr std::array kEntities{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
  std::string result;
  while (!text.empty()) {
    const auto [code, size] = decode_character(text);
    const std::string_view character = text.substr(0, size);
    text.remove_prefix(character.size());
    if (const size_t special = kSpecial.find(character[0]); special != std::string_view::npos) {
      result += kEntities[special];
    } else {
      result += is_xml_character(code) ? character : "\uFFFD";
    }
  }
  return result;
}

std::string render_html_page(std::string_view title, std::string_view body) {
  return format_text(R"(<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     escape_markup(title), kPageStyle, body);
}

std::string_view find_svg_element(std::string_view document) {
  return document.substr(std::min(document.find("<svg"), document.size()));
}

}  // namespace hiveless
