#include "plot/embedded_svg.hpp"

#include <expat.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include "common/error.hpp"
#include "common/format.hpp"
#include "memory/base64.hpp"
#include "plot/markup.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

constexpr char kNamespaceSeparator = ' ';
constexpr std::string_view kSvgNamespace = "http://www.w3.org/2000/svg";
constexpr std::string_view kXlinkNamespace = "http://www.w3.org/1999/xlink";
constexpr std::string_view kXmlNamespace = "http://www.w3.org/XML/1998/namespace";
constexpr std::string_view kHtmlNamespace = "http://www.w3.org/1999/xhtml";

// Script, animation, foreignObject and all HTML elements are absent.
constexpr std::string_view kAllowedElements =
    "svg g a defs symbol use switch title desc style image path rect circle ellipse line polyline polygon "
    "text tspan textPath marker pattern clipPath mask linearGradient radialGradient stop filter "
    "feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap "
    "feDistantLight feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feMerge feMergeNode "
    "feMorphology feOffset fePointLight feSpecularLighting feSpotLight feTile feTurbulence";

// Geometry, presentation and filter attributes. Event handlers and those that only HTML interprets are absent.
constexpr std::string_view kAllowedAttributes =
    "id class style lang type version baseProfile role aria-label aria-hidden aria-roledescription systemLanguage "
    "x y x1 y1 x2 y2 cx cy r rx ry dx dy fx fy fr z d points width height pathLength viewBox preserveAspectRatio "
    "transform transform-origin rotate textLength lengthAdjust startOffset method spacing side offset "
    "alignment-baseline baseline-shift clip clip-path clip-rule color color-interpolation color-interpolation-filters "
    "direction display dominant-baseline fill fill-opacity fill-rule filter flood-color flood-opacity font-family "
    "font-size font-stretch font-style font-variant font-weight image-rendering letter-spacing lighting-color "
    "marker-start marker-mid marker-end mask opacity overflow paint-order pointer-events shape-rendering stop-color "
    "stop-opacity stroke stroke-dasharray stroke-dashoffset stroke-linecap stroke-linejoin stroke-miterlimit "
    "stroke-opacity stroke-width text-anchor text-decoration text-rendering unicode-bidi vector-effect visibility "
    "word-spacing writing-mode clipPathUnits maskUnits maskContentUnits markerUnits markerWidth markerHeight orient "
    "refX refY patternUnits patternContentUnits patternTransform gradientUnits gradientTransform spreadMethod "
    "filterUnits primitiveUnits in in2 result mode operator k1 k2 k3 k4 values tableValues slope intercept amplitude "
    "exponent stdDeviation edgeMode radius scale xChannelSelector yChannelSelector order kernelMatrix divisor bias "
    "targetX targetY preserveAlpha surfaceScale diffuseConstant specularConstant specularExponent azimuth elevation "
    "pointsAtX pointsAtY pointsAtZ limitingConeAngle baseFrequency numOctaves seed stitchTiles";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::any_of(std::views::split(list, ' '), [&](auto item) { return std::string_view(item) == name; });
}

struct XmlName {
  std::string_view uri;
  std::string_view local;

  explicit XmlName(std::string_view name) : local(name) {
    const size_t separator = name.rfind(kNamespaceSeparator);
    if (separator == std::string_view::npos) return;
    uri = name.substr(0, separator);
    local = name.substr(separator + 1);
  }
};

// Whether a CSS value refers to nothing outside the document. An escape could disguise a function's name.
bool is_self_contained(std::string_view value) {
  std::string css = to_lower_case(value);
  std::erase_if(css, [](unsigned char byte) { return byte <= ' ' || byte == '"' || byte == '\''; });
  for (size_t offset = 0; (offset = css.find("url(", offset)) != std::string::npos; ++offset) {
    if (css.compare(offset, 5, "url(#") != 0) return false;
  }
  return !css.contains('\\') && !css.contains("image-set(") && !css.contains("src(");
}

bool is_allowed_reference(std::string_view element, std::string_view target) {
  if (element != "image") return element != "a" && target.starts_with('#');
  return target.starts_with("data:image/png;") || target.starts_with("data:image/jpeg;") ||
         target.starts_with("data:image/gif;") || target.starts_with("data:image/webp;");
}

class SvgSanitizer {
 public:
  void start_element(const XmlName& name, const char** attributes) {
    if (skipped_depth_ > 0) {
      ++skipped_depth_;
      return;
    }
    const bool is_svg = name.uri.empty() || name.uri == kSvgNamespace;
    const bool is_root = open_elements_.empty();
    // An HTML parser would read the children of these elements as HTML.
    const bool is_in_text_element = !is_root && is_listed("title desc style", open_elements_.back());
    if (!is_svg || !is_listed(is_root ? "svg" : kAllowedElements, name.local) || is_in_text_element) {
      skipped_depth_ = 1;
      if ((is_svg && name.local != "metadata") || name.uri == kHtmlNamespace) result_.removed_names.emplace(name.local);
      return;
    }
    has_style_sheet_ |= name.local == "style";
    open_elements_.emplace_back(name.local);
    result_.markup += format_text("<{}", name.local);
    if (is_root) result_.markup += format_text(R"( xmlns="{}")", kSvgNamespace);
    has_reference_ = false;
    for (; *attributes != nullptr; attributes += 2) append_attribute(XmlName(attributes[0]), attributes[1]);
    result_.markup += '>';
  }

  void end_element() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
      return;
    }
    result_.markup += format_text("</{}>", open_elements_.back());
    open_elements_.pop_back();
  }

  void append_text(std::string_view text) {
    if (skipped_depth_ == 0) result_.markup += escape_markup(text);
  }

  // The markup is empty if the root element is not `svg`.
  EmbeddedSvg finish() && {
    // Inline, a style sheet would apply to the whole page. In an image it can neither do that nor load anything.
    if (has_style_sheet_) {
      Arena arena;
      result_.markup =
          format_text(R"(<img alt="Chart" src="data:image/svg+xml;base64,{}">)", to_base64(result_.markup, arena));
    }
    return std::move(result_);
  }

 private:
  void append_attribute(const XmlName& name, std::string_view value) {
    const bool is_reference = name.local == "href" && (name.uri.empty() || name.uri == kXlinkNamespace);
    const bool is_space = name.uri == kXmlNamespace && name.local == "space";
    if (!is_reference && !is_space && (!name.uri.empty() || name.local.starts_with("data-"))) return;
    const bool is_allowed = is_reference
                                ? is_allowed_reference(open_elements_.back(), value)
                                : is_space || (is_listed(kAllowedAttributes, name.local) && is_self_contained(value));
    if (!is_allowed) {
      result_.removed_names.emplace(name.local);
    } else if (!is_reference || !std::exchange(has_reference_, true)) {
      result_.markup += format_text(R"( {}{}="{}")", is_space ? "xml:" : "", name.local, escape_markup(value));
    }
  }

  EmbeddedSvg result_;
  std::vector<std::string> open_elements_;
  size_t skipped_depth_ = 0;
  bool has_reference_ = false;  // of the current element, which may have both `href` and `xlink:href`
  bool has_style_sheet_ = false;
};

}  // namespace

EmbeddedSvg embed_svg(std::string_view document, const std::string& path) {
  if (document.size() > INT_MAX) throw Error(SourceLocation{path}, "an SVG drawing must be smaller than 2 GB");
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreateNS(nullptr, kNamespaceSeparator), XML_ParserFree);
  if (!parser) throw std::bad_alloc();
  SvgSanitizer sanitizer;
  XML_SetUserData(parser.get(), &sanitizer);
  XML_SetElementHandler(
      parser.get(),
      [](void* self, const char* name, const char** attributes) {
        static_cast<SvgSanitizer*>(self)->start_element(XmlName(name), attributes);
      },
      [](void* self, const char* /*name*/) { static_cast<SvgSanitizer*>(self)->end_element(); });
  XML_SetCharacterDataHandler(parser.get(), [](void* self, const char* text, int size) {
    static_cast<SvgSanitizer*>(self)->append_text({text, static_cast<size_t>(size)});
  });
  // Expat reads no external entity unless it is given a handler for them.
  XML_Parse(parser.get(), document.data(), static_cast<int>(document.size()), XML_TRUE);
  const XML_Error error = XML_GetErrorCode(parser.get());
  if (error != XML_ERROR_NONE && error != XML_ERROR_JUNK_AFTER_DOC_ELEMENT) {
    throw Error(SourceLocation{path, XML_GetCurrentLineNumber(parser.get())},
                format_text("this is not an SVG drawing: {}", XML_ErrorString(error)));
  }
  EmbeddedSvg svg = std::move(sanitizer).finish();
  if (svg.markup.empty()) throw Error(SourceLocation{path}, "this is not an SVG drawing");
  if (error != XML_ERROR_NONE) svg.removed_names.emplace("the content after </svg>");
  return svg;
}

}  // namespace hiveless
