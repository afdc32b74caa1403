#include "reports/render/typeset/sheets.h"

#include <cairo-pdf.h>
#include <fmt/core.h>

#include <stdexcept>

#include "reports/render/typeset/layout.h"

namespace nearmiss::typeset {
namespace {

// A4, in points.
constexpr double kSheetWidth = 595.28;
constexpr double kSheetHeight = 841.89;
constexpr double kSideMargin = 44;
constexpr double kEndMargin = 56;
constexpr double kTextWidth = kSheetWidth - 2 * kSideMargin;
constexpr double kTextHeight = kSheetHeight - 2 * kEndMargin;
// Leaves room for a title above the tallest slice.
constexpr double kTallestSlice = kTextHeight - 80;

using Sheet = std::vector<const Slice*>;

std::vector<Sheet> BreakIntoSheets(const Slices& slices) {
  std::vector<Sheet> sheets(1);
  double used = 0;
  const auto add = [&](const Slice& slice) {
    sheets.back().push_back(&slice);
    used += slice.height;
  };
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const Slice& slice = slices[i];
    double needed = slice.height;
    // Slices that are tied together move as one, unless no sheet would hold them.
    if (i == 0 || !slices[i - 1].keeps_next) {
      for (std::size_t j = i; slices[j].keeps_next && j + 1 < slices.size(); ++j)
        needed += slices[j + 1].height;
      if (needed > kTextHeight) needed = slice.height;
    }
    if (used > 0 && (slice.starts_sheet || (slice.draw && used + needed > kTextHeight))) {
      sheets.emplace_back();
      used = 0;
      if (slice.heading) add(*slice.heading);
    }
    if (slice.draw || used > 0) add(slice);
  }
  return sheets;
}

void DrawMargins(cairo_t* pen, const Layout& layout, const tinyxml2::XMLElement& root,
                 std::size_t page, std::size_t pages) {
  constexpr double kSize = 6.8;
  constexpr double kRight = kSheetWidth - kSideMargin;
  constexpr double kHead = 28;
  constexpr double kFoot = kSheetHeight - 36;
  const auto label = [&](const char* key, double share) {
    return layout.Label(AttributeOf(root, key), kSize, share * kTextWidth);
  };
  SetColour(pen, AttributeOf(root, "quiet"));
  if (page > 1) {
    DrawLabel(pen, label("title", 0.6), kSideMargin, kHead);
    DrawLabel(pen, label("reference", 0.38), kRight, kHead, true);
  }
  DrawLabel(pen, label("footer", 0.86), kSideMargin, kFoot);
  DrawLabel(pen, layout.Label(fmt::format("Page {} of {}", page, pages), kSize, kTextWidth), kRight,
            kFoot, true);
}

void DrawSheet(cairo_t* pen, const Layout& layout, const Sheet& sheet) {
  for (double y = kEndMargin; const Slice* slice : sheet) {
    for (const std::string& id : slice->anchors) {
      const std::string place =
          fmt::format("name='{}' x=0 y={:.1f}", layout.anchors.at(id).name, y);
      cairo_tag_begin(pen, CAIRO_TAG_DEST, place.c_str());
      cairo_tag_end(pen, CAIRO_TAG_DEST);
    }
    DrawAt(pen, *slice, kSideMargin, y);
    y += slice->height;
  }
}

void AddBookmarks(cairo_surface_t* pdf, const Layout& layout) {
  int chapter = CAIRO_PDF_OUTLINE_ROOT;
  for (const std::string& id : layout.anchor_order) {
    const Anchor& anchor = layout.anchors.at(id);
    const int added = cairo_pdf_surface_add_outline(
        pdf, anchor.level == 1 ? CAIRO_PDF_OUTLINE_ROOT : chapter, anchor.title.c_str(),
        fmt::format("dest='{}'", anchor.name).c_str(), CAIRO_PDF_OUTLINE_FLAG_OPEN);
    if (anchor.level == 1) chapter = added;
  }
}

cairo_status_t AppendTo(void* text, const unsigned char* bytes, unsigned size) {
  static_cast<std::string*>(text)->append(reinterpret_cast<const char*>(bytes), size);
  return CAIRO_STATUS_SUCCESS;
}

}  // namespace

std::string DrawSheets(const tinyxml2::XMLElement& root, std::string_view pixels) {
  Layout layout(root, pixels, kTallestSlice);
  const Slices slices = layout.Stack(root, kTextWidth);
  const std::vector<Sheet> sheets = BreakIntoSheets(slices);
  for (int page = 1; const Sheet& sheet : sheets) {
    for (const Slice* slice : sheet) {
      for (const std::string& id : slice->anchors) layout.anchors.at(id).page = page;
    }
    ++page;
  }

  std::string bytes;
  const std::shared_ptr<cairo_surface_t> pdf(
      cairo_pdf_surface_create_for_stream(AppendTo, &bytes, kSheetWidth, kSheetHeight),
      cairo_surface_destroy);
  // With the run's date and not today's, one log always gives the same file.
  for (const auto& [field, key] : {std::pair(CAIRO_PDF_METADATA_TITLE, "title"),
                                   {CAIRO_PDF_METADATA_SUBJECT, "subject"},
                                   {CAIRO_PDF_METADATA_CREATE_DATE, "date"}}) {
    const std::string value = AttributeOf(root, key);
    if (!value.empty()) cairo_pdf_surface_set_metadata(pdf.get(), field, value.c_str());
  }
  cairo_pdf_surface_set_metadata(pdf.get(), CAIRO_PDF_METADATA_CREATOR, "nearmiss");
  const std::shared_ptr<cairo_t> pen(cairo_create(pdf.get()), cairo_destroy);
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    DrawMargins(pen.get(), layout, root, i + 1, sheets.size());
    DrawSheet(pen.get(), layout, sheets[i]);
    cairo_show_page(pen.get());
  }
  AddBookmarks(pdf.get(), layout);
  cairo_surface_finish(pdf.get());
  for (const cairo_status_t status : {cairo_status(pen.get()), cairo_surface_status(pdf.get())}) {
    if (status != CAIRO_STATUS_SUCCESS) throw std::runtime_error(cairo_status_to_string(status));
  }
  return bytes;
}

}  // namespace nearmiss::typeset
