// Escaping and page layout for SVG and HTML.
#pragma once

#include <string>
#include <string_view>

namespace hiveless {

// Safe between tags and inside a quoted attribute. What XML forbids, and bad UTF-8, becomes U+FFFD.
std::string escape_markup(std::string_view text);

// A whole page around `body`, which is markup. The page may load nothing and run nothing.
std::string render_html_page(std::string_view title, std::string_view body);

// Returns gnuplot's own SVG `document` without its prolog. Other SVG must go through embed_svg().
std::string_view find_svg_element(std::string_view document);

}  // namespace hiveless
