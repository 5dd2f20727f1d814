// Converts an untrusted SVG document to markup for an HTML page.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace hiveless {

struct EmbeddedSvg {
  std::string markup;
  std::set<std::string> removed_names;  // of SVG and HTML elements and attributes; editor metadata is not listed
};

// Serializes the static graphics of `document` anew, so the markup can neither run, load nor link to anything.
// Throws Error, naming `path`, unless `document` is well-formed SVG.
EmbeddedSvg embed_svg(std::string_view document, const std::string& path);

}  // namespace hiveless
