#pragma once

#include <pango/pangocairo.h>
#include <tinyxml2.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Lays out the boxes that render/pdf.cc writes. Lengths are points, and colours are #rrggbb.
//
// - Any box: `before` and `after` are the least space around it, and `keep` ties it to the next.
// - <text size bold colour align anchor level>: Pango's markup, then <link from to anchor>s.
// - <box fill stripe pad together>: boxes one below the other, uncut if no taller than `together`.
// - <row gap>: boxes side by side. Those with no `width` share what is left.
// - <table size rule head-rule tight>: rows, <head> or <tr>, of <text span>.
// - <svg> and <image columns rows offset>: as wide as there is room.
// - <rule colour thickness>: a line across.
// - <sheet>: the start of a new sheet.
// - <contents>: every text that has a `level`, with its page.

namespace nearmiss::typeset {

/// A strip across the text that no page break may cut, such as a line or a table's row.
struct Slice {
  double height = 0;
  /// With the origin at its top left corner. Empty for a space, which a page break swallows.
  std::function<void(cairo_t*)> draw = {};
  bool keeps_next = false;
  bool starts_sheet = false;
  std::vector<std::string> anchors = {};
  std::shared_ptr<const Slice> heading = {};  ///< Is repeated above it at the top of a sheet.
};
using Slices = std::vector<Slice>;

struct Anchor {
  std::string name;  ///< In the PDF.
  std::string title;
  int level = 0;
  int page = 0;  ///< From 1. Whoever breaks the pages sets it, before any slice is drawn.
};

using Type = std::shared_ptr<PangoLayout>;

class Layout {
 public:
  /// `root` and `pixels`, into which images' offsets point, must outlive it, and it its slices.
  /// No slice is taller than `tallest`.
  Layout(const tinyxml2::XMLElement& root, std::string_view pixels, double tallest);

  /// The boxes in `parent`, one below the other.
  /// @throws std::runtime_error for a box that cannot be read.
  [[nodiscard]] Slices Stack(const tinyxml2::XMLElement& parent, double width);

  /// One line of plain text, cut short if it is wider than `width`.
  [[nodiscard]] Type Label(const std::string& text, double size, double width) const;

  std::vector<std::string> anchor_order;
  std::map<std::string, Anchor> anchors;

 private:
  using Box = tinyxml2::XMLElement;

  void FindAnchors(const Box& box);
  [[nodiscard]] Slices Place(const Box& box, double width);
  [[nodiscard]] Type NewType(double size, bool is_bold) const;
  [[nodiscard]] Type TypeOf(const Box& text, double size) const;
  [[nodiscard]] Slices Lines(const Box& text, const Type& type, double width) const;
  [[nodiscard]] Slices Framed(const Box& box, double width, double least_height = 0);
  [[nodiscard]] Slices Row(const Box& row, double width);
  [[nodiscard]] Slices Table(const Box& table, double width) const;
  [[nodiscard]] std::vector<double> ColumnWidths(const Box& table, double width,
                                                 double& size) const;
  [[nodiscard]] Slices Drawing(const Box& svg, double width) const;
  [[nodiscard]] Slices Image(const Box& image, double width) const;
  [[nodiscard]] Slices Contents(double width) const;
  [[nodiscard]] Slices Abreast(const std::vector<Slices>& columns,
                               const std::vector<double>& lefts) const;
  void Link(cairo_t* pen, const std::string& anchor, double left, double width,
            double height) const;

  const Box& root_;
  std::string_view pixels_;
  double tallest_;
  std::shared_ptr<PangoContext> context_;
};

[[nodiscard]] std::string AttributeOf(const tinyxml2::XMLElement& box, const char* name,
                                      const char* otherwise = "");
void SetColour(cairo_t* pen, const std::string& colour);
void FillRectangle(cairo_t* pen, const std::string& colour, const cairo_rectangle_t& rectangle);
/// With its top left or, if `ends_there`, its top right corner at x and y.
void DrawLabel(cairo_t* pen, const Type& label, double x, double y, bool ends_there = false);
void DrawAt(cairo_t* pen, const Slice& slice, double x, double y);

}  // namespace nearmiss::typeset
