#include "reports/render/typeset/layout.h"

#include <fmt/core.h>
#include <librsvg/rsvg.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>
#include <stdexcept>

namespace nearmiss::typeset {
namespace {

using tinyxml2::XMLElement;

constexpr double kBodySize = 8.3;
constexpr double kLeading = 1.14;  // Of the font's own line height.
constexpr double kHairline = 0.5;
constexpr double kStripeWidth = 4;
constexpr double kColumnGap = 7;
constexpr double kSmallestTableSize = 5.5;

double Points(int pango_units) { return pango_units_to_double(pango_units); }

std::vector<const XMLElement*> ChildrenOf(const XMLElement& parent) {
  std::vector<const XMLElement*> children;
  for (const auto* child = parent.FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    children.push_back(child);
  }
  return children;
}

std::string_view ContentOf(const XMLElement& box) {
  return box.GetText() != nullptr ? box.GetText() : "";
}

[[noreturn]] void ThrowError(GError* error) {
  const std::string message = error->message;
  g_error_free(error);
  throw std::runtime_error(message);
}

double HeightOf(std::span<const Slice> slices) {
  return std::accumulate(slices.begin(), slices.end(), 0.0,
                         [](double sum, const Slice& slice) { return sum + slice.height; });
}

double WidthOf(const Type& type) {
  int width = 0;
  pango_layout_get_size(type.get(), &width, nullptr);
  return Points(width);
}

/// The slices as one.
Slice Fused(std::span<const Slice> slices) {
  Slice fused{HeightOf(slices), [all = Slices(slices.begin(), slices.end())](cairo_t* pen) {
                for (double y = 0; const Slice& slice : all) {
                  DrawAt(pen, slice, 0, y);
                  y += slice.height;
                }
              }};
  for (const Slice& slice : slices)
    fused.anchors.insert(fused.anchors.end(), slice.anchors.begin(), slice.anchors.end());
  return fused;
}

Slice Rule(const std::string& colour, double width, double thickness) {
  return {thickness, [=](cairo_t* pen) { FillRectangle(pen, colour, {0, 0, width, thickness}); }};
}

/// A space that no page break swallows.
Slice Padding(double height) {
  return {height, [](cairo_t* /*pen*/) {}};
}

}  // namespace

std::string AttributeOf(const XMLElement& box, const char* name, const char* otherwise) {
  const char* value = box.Attribute(name);
  return value != nullptr ? value : otherwise;
}

void SetColour(cairo_t* pen, const std::string& colour) {
  constexpr double kFull = 65535;
  PangoColor parsed{};
  pango_color_parse(&parsed, colour.c_str());
  cairo_set_source_rgb(pen, parsed.red / kFull, parsed.green / kFull, parsed.blue / kFull);
}

void FillRectangle(cairo_t* pen, const std::string& colour, const cairo_rectangle_t& rectangle) {
  SetColour(pen, colour);
  cairo_rectangle(pen, rectangle.x, rectangle.y, rectangle.width, rectangle.height);
  cairo_fill(pen);
}

void DrawLabel(cairo_t* pen, const Type& label, double x, double y, bool ends_there) {
  cairo_move_to(pen, ends_there ? x - WidthOf(label) : x, y);
  pango_cairo_show_layout(pen, label.get());
  cairo_new_path(pen);
}

void DrawAt(cairo_t* pen, const Slice& slice, double x, double y) {
  if (!slice.draw) return;
  cairo_save(pen);
  cairo_translate(pen, x, y);
  slice.draw(pen);
  cairo_restore(pen);
}

Layout::Layout(const XMLElement& root, std::string_view pixels, double tallest)
    : root_(root),
      pixels_(pixels),
      tallest_(tallest),
      context_(pango_font_map_create_context(pango_cairo_font_map_get_default()), g_object_unref) {
  // Paper has no pixels to round to.
  pango_cairo_context_set_resolution(context_.get(), 72);
  pango_context_set_round_glyph_positions(context_.get(), FALSE);
  cairo_font_options_t* options = cairo_font_options_create();
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  pango_cairo_context_set_font_options(context_.get(), options);
  cairo_font_options_destroy(options);
  FindAnchors(root);
}

void Layout::FindAnchors(const Box& box) {
  if (box.Attribute("level") != nullptr) {
    const std::string id = AttributeOf(box, "anchor");
    const Anchor anchor{fmt::format("a{}", anchors.size()),
                        pango_layout_get_text(TypeOf(box, kBodySize).get()),
                        box.IntAttribute("level")};
    if (anchors.emplace(id, anchor).second) anchor_order.push_back(id);
  }
  for (const Box* child : ChildrenOf(box)) FindAnchors(*child);
}

Type Layout::NewType(double size, bool is_bold) const {
  Type type(pango_layout_new(context_.get()), g_object_unref);
  PangoFontDescription* font = pango_font_description_from_string("DejaVu Sans");
  pango_font_description_set_size(font, pango_units_from_double(size));
  if (is_bold) pango_font_description_set_weight(font, PANGO_WEIGHT_BOLD);
  pango_layout_set_font_description(type.get(), font);
  pango_font_description_free(font);
  pango_layout_set_auto_dir(type.get(), FALSE);
  return type;
}

Type Layout::Label(const std::string& text, double size, double width) const {
  Type type = NewType(size, false);
  pango_layout_set_text(type.get(), text.c_str(), -1);
  pango_layout_set_width(type.get(), pango_units_from_double(width));
  pango_layout_set_ellipsize(type.get(), PANGO_ELLIPSIZE_END);
  return type;
}

Type Layout::TypeOf(const Box& text, double size) const {
  Type type = NewType(text.DoubleAttribute("size", size), text.BoolAttribute("bold"));
  // A hyphen would change a name or a hash, and a ligature would hide a word from a search.
  const std::string markup = fmt::format(
      R"(<span insert_hyphens="false" font_features="liga=0">{}</span>)", ContentOf(text));
  PangoAttrList* attributes = nullptr;
  char* plain = nullptr;
  GError* error = nullptr;
  if (!pango_parse_markup(markup.c_str(), -1, 0, &attributes, &plain, nullptr, &error))
    ThrowError(error);
  pango_layout_set_text(type.get(), plain, -1);
  pango_layout_set_attributes(type.get(), attributes);
  g_free(plain);
  pango_attr_list_unref(attributes);
  return type;
}

void Layout::Link(cairo_t* pen, const std::string& anchor, double left, double width,
                  double height) const {
  const auto found = anchors.find(anchor);
  if (found == anchors.end()) return;
  double top = 0;
  cairo_user_to_device(pen, &left, &top);
  const std::string link = fmt::format("dest='{}' rect=[{:.1f} {:.1f} {:.1f} {:.1f}]",
                                       found->second.name, left, top, width, height);
  cairo_tag_begin(pen, CAIRO_TAG_LINK, link.c_str());
  cairo_tag_end(pen, CAIRO_TAG_LINK);
}

Slices Layout::Lines(const Box& text, const Type& type, double width) const {
  pango_layout_set_wrap(type.get(), PANGO_WRAP_WORD_CHAR);
  pango_layout_set_width(type.get(), pango_units_from_double(width));
  const std::string colour = AttributeOf(text, "colour", AttributeOf(root_, "ink").c_str());
  const std::string align = AttributeOf(text, "align");
  const double share = align == "right" ? 1 : align == "centre" ? 0.5 : 0;
  Slices lines;
  for (const GSList* node = pango_layout_get_lines_readonly(type.get()); node != nullptr;
       node = node->next) {
    auto* line = static_cast<PangoLayoutLine*>(node->data);
    PangoRectangle extent;
    pango_layout_line_get_extents(line, nullptr, &extent);
    const double height = kLeading * Points(extent.height);
    const double left = share * (width - Points(extent.width));
    const double baseline = (height - Points(extent.height)) / 2 - Points(extent.y);
    // The line lives as long as its layout.
    const std::shared_ptr<PangoLayoutLine> kept(type, line);
    lines.push_back({height, [=, this, &text](cairo_t* pen) {
                       SetColour(pen, colour);
                       cairo_move_to(pen, left, baseline);
                       pango_cairo_show_layout_line(pen, kept.get());
                       cairo_new_path(pen);
                       for (const Box* link : ChildrenOf(text)) {
                         const int from = std::max(link->IntAttribute("from"), line->start_index);
                         const int to =
                             std::min(link->IntAttribute("to"), line->start_index + line->length);
                         if (from >= to) continue;
                         int x_from = 0;
                         int x_to = 0;
                         pango_layout_line_index_to_x(line, from, FALSE, &x_from);
                         pango_layout_line_index_to_x(line, to, FALSE, &x_to);
                         Link(pen, AttributeOf(*link, "anchor"), left + Points(x_from),
                              Points(x_to - x_from), height);
                       }
                     }});
  }
  // No line stands alone at the top or the bottom of a sheet.
  if (lines.size() > 1) lines.front().keeps_next = lines[lines.size() - 2].keeps_next = true;
  if (text.Attribute("level") != nullptr) lines.front().anchors = {AttributeOf(text, "anchor")};
  return lines;
}

Slices Layout::Stack(const Box& parent, double width) {
  Slices all;
  double space = 0;
  bool follows_text = false;
  for (const Box* box : ChildrenOf(parent)) {
    Slices own = Place(*box, width);
    if (own.empty()) continue;
    if (box->BoolAttribute("keep")) {
      for (Slice& slice : own) slice.keeps_next = true;
    }
    space = std::max(space, box->DoubleAttribute("before"));
    // What introduces a table stays with it.
    if (follows_text && std::string_view(box->Name()) == "table") all.back().keeps_next = true;
    follows_text = std::string_view(box->Name()) == "text";
    if (!all.empty()) all.push_back({.height = space, .keeps_next = all.back().keeps_next});
    std::ranges::move(own, std::back_inserter(all));
    space = box->DoubleAttribute("after");
  }
  return all;
}

Slices Layout::Place(const Box& box, double width) {
  const std::string_view kind = box.Name();
  if (kind == "text") return Lines(box, TypeOf(box, kBodySize), width);
  if (kind == "box") return Framed(box, width);
  if (kind == "row") return Row(box, width);
  if (kind == "table") return Table(box, width);
  if (kind == "svg") return Drawing(box, width);
  if (kind == "image") return Image(box, width);
  if (kind == "contents") return Contents(width);
  if (kind == "sheet") return {{.starts_sheet = true}};
  if (kind == "rule")
    return {Rule(AttributeOf(box, "colour"), width, box.DoubleAttribute("thickness", kHairline))};
  if (kind == "style") return {};
  throw std::runtime_error(fmt::format("<{}> is no kind of box", kind));
}

Slices Layout::Framed(const Box& box, double width, double least_height) {
  const std::string fill = AttributeOf(box, "fill");
  const std::string stripe = AttributeOf(box, "stripe");
  const double pad = box.DoubleAttribute("pad");
  const double left = pad + (stripe.empty() ? 0 : kStripeWidth);
  Slices slices = Stack(box, width - left - pad);
  if (!fill.empty() && !slices.empty()) {
    slices.back().keeps_next = true;
    slices.insert(slices.begin(), Padding(pad))->keeps_next = true;
    slices.push_back(Padding(std::max(pad, least_height - HeightOf(slices))));
    // One fill has no seams.
    if (HeightOf(slices) < tallest_ / 4) slices = {Fused(slices)};
    for (Slice& slice : slices) {
      slice.draw = [=, inner = slice](cairo_t* pen) {
        FillRectangle(pen, fill, {0, 0, width, inner.height});
        if (!stripe.empty()) FillRectangle(pen, stripe, {0, 0, kStripeWidth, inner.height});
        DrawAt(pen, inner, left, 0);
      };
    }
  }
  if (!slices.empty() &&
      HeightOf(slices) <= std::min(box.DoubleAttribute("together", -1), tallest_))
    return {Fused(slices)};
  return slices;
}

/// Columns that are tall are cut into bands, between which a page may break.
Slices Layout::Abreast(const std::vector<Slices>& columns, const std::vector<double>& lefts) const {
  double tallest = 0;
  for (const Slices& column : columns) tallest = std::max(tallest, HeightOf(column));
  const double most = tallest <= tallest_ / 2 ? tallest + 1 : tallest_ / 8;
  std::vector<std::span<const Slice>> rests(columns.begin(), columns.end());
  Slices bands;
  while (std::ranges::any_of(rests, [](const auto& rest) { return !rest.empty(); })) {
    Slice band;
    Slices pieces;
    for (std::span<const Slice>& rest : rests) {
      std::size_t count = 0;
      for (double height = 0; count < rest.size(); ++count) {
        height += rest[count].height;
        if (count > 0 && height > most) break;
      }
      const Slice& piece = pieces.emplace_back(Fused(rest.first(count)));
      rest = rest.subspan(count);
      band.height = std::max(band.height, piece.height);
      band.anchors.insert(band.anchors.end(), piece.anchors.begin(), piece.anchors.end());
    }
    band.draw = [pieces, lefts](cairo_t* pen) {
      for (std::size_t i = 0; i < pieces.size(); ++i) DrawAt(pen, pieces[i], lefts[i], 0);
    };
    bands.push_back(std::move(band));
  }
  return bands;
}

Slices Layout::Row(const Box& row, double width) {
  const std::vector<const Box*> boxes = ChildrenOf(row);
  const double gap = row.DoubleAttribute("gap");
  double shared = width + gap;
  int sharers = 0;
  for (const Box* box : boxes) {
    shared -= box->DoubleAttribute("width") + gap;
    sharers += box->Attribute("width") == nullptr ? 1 : 0;
  }
  const auto width_of = [&](const Box* box) {
    return box->DoubleAttribute("width", shared / std::max(sharers, 1));
  };
  std::vector<Slices> columns;
  std::vector<double> lefts;
  double tallest = 0;
  for (double left = 0; const Box* box : boxes) {
    tallest = std::max(tallest, HeightOf(columns.emplace_back(Framed(*box, width_of(box)))));
    lefts.push_back(left);
    left += width_of(box) + gap;
  }
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (boxes[i]->Attribute("fill") != nullptr)
      columns[i] = Framed(*boxes[i], width_of(boxes[i]), tallest);
  }
  return Abreast(columns, lefts);
}

/// As a browser does: each column gets its longest word, and the rest goes to those that wrap. If
/// the words do not fit, `size` shrinks, and in the end they are broken.
std::vector<double> Layout::ColumnWidths(const Box& table, double width, double& size) const {
  constexpr double kSlack = 0.5;  // Against rounding.
  constexpr double kWidestWordShare = 0.25;
  std::vector<double> least;
  std::vector<double> most;
  for (const Box* row : ChildrenOf(table)) {
    for (std::size_t i = 0; const Box* cell : ChildrenOf(*row)) {
      if (cell->Attribute("span") != nullptr) break;
      if (i == least.size()) {
        least.push_back(0);
        most.push_back(0);
      }
      const Type type = TypeOf(*cell, size);
      most[i] = std::max(most[i], WidthOf(type) + kSlack);
      pango_layout_set_width(type.get(), 1);
      least[i] = std::max(least[i], std::min(WidthOf(type) + kSlack, kWidestWordShare * width));
      ++i;
    }
  }
  const double room = width - kColumnGap * (static_cast<double>(least.size()) - 1);
  const double all_least = std::accumulate(least.begin(), least.end(), 0.0);
  const double all_most = std::accumulate(most.begin(), most.end(), 0.0);
  if (all_least > room) size = std::max(kSmallestTableSize, 0.99 * size * room / all_least);
  std::vector<double> widths(least.size());
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (all_least >= room) {
      widths[i] = least[i] * room / all_least;
    } else if (all_most > room) {
      widths[i] = least[i] + (most[i] - least[i]) * (room - all_least) / (all_most - all_least);
    } else {
      widths[i] = table.BoolAttribute("tight") ? most[i] : most[i] * room / all_most;
    }
  }
  return widths;
}

Slices Layout::Table(const Box& table, double width) const {
  double size = table.DoubleAttribute("size", kBodySize);
  const std::vector<double> widths = ColumnWidths(table, width, size);
  const double pad = table.BoolAttribute("tight") ? 0.8 : 1.8;
  Slices slices;
  std::shared_ptr<const Slice> heading;
  for (const Box* row : ChildrenOf(table)) {
    std::vector<Slices> cells;
    std::vector<double> lefts;
    double left = 0;
    for (std::size_t i = 0; const Box* cell : ChildrenOf(*row)) {
      lefts.push_back(left);
      for (int span = cell->IntAttribute("span", 1); span > 0 && i < widths.size(); --span)
        left += widths[i++] + kColumnGap;
      cells.push_back(Lines(*cell, TypeOf(*cell, size), left - kColumnGap - lefts.back()));
    }
    Slices bands = Abreast(cells, lefts);
    if (bands.empty()) continue;
    const bool is_head = std::string_view(row->Name()) == "head";
    const bool precedes_head = row->NextSiblingElement("head") != nullptr;
    const std::string rule = AttributeOf(table, is_head ? "head-rule" : "rule");
    Slices end = {bands.back(), Padding(pad)};
    if (!rule.empty() && !precedes_head) end.push_back(Rule(rule, width, kHairline));
    bands.back() = Fused(end);
    bands.front() = Fused(Slices{Padding(pad), bands.front()});
    for (Slice& band : bands) {
      band.keeps_next = is_head;
      if (!is_head) band.heading = heading;
      slices.push_back(std::move(band));
    }
    if (is_head) heading = std::make_shared<Slice>(Fused(slices));
  }
  // A few rows are not worth a second heading, nor one row a sheet.
  const std::size_t tied = HeightOf(slices) < tallest_ / 6 ? slices.size() : 2;
  for (std::size_t i = slices.size() - std::min(tied, slices.size()); i + 1 < slices.size(); ++i)
    slices[i].keeps_next = true;
  return slices;
}

Slices Layout::Drawing(const Box& svg, double width) const {
  const auto bytes = [](std::string_view text) {
    return reinterpret_cast<const guint8*>(text.data());
  };
  GError* error = nullptr;
  const std::string_view source = ContentOf(svg);
  RsvgHandle* read = rsvg_handle_new_from_data(bytes(source), source.size(), &error);
  if (read == nullptr) ThrowError(error);
  const std::shared_ptr<RsvgHandle> drawing(read, g_object_unref);
  if (const Box* sheet = root_.FirstChildElement("style")) {
    const std::string_view style = ContentOf(*sheet);
    if (!rsvg_handle_set_stylesheet(read, bytes(style), style.size(), &error)) ThrowError(error);
  }
  gboolean has_box = FALSE;
  RsvgRectangle view{};
  rsvg_handle_get_intrinsic_dimensions(read, nullptr, nullptr, nullptr, nullptr, &has_box, &view);
  if (!has_box || view.width <= 0 || view.height <= 0) return {};
  const RsvgRectangle place{0, 0, width, std::min(width * view.height / view.width, tallest_)};
  return {{place.height, [drawing, place](cairo_t* pen) {
             GError* failure = nullptr;
             if (!rsvg_handle_render_document(drawing.get(), pen, &place, &failure))
               ThrowError(failure);
           }}};
}

Slices Layout::Image(const Box& image, double width) const {
  const int columns = image.IntAttribute("columns");
  const int rows = image.IntAttribute("rows");
  const std::size_t size = sizeof(std::uint32_t) * columns * rows;
  const std::string_view pixels = pixels_.substr(image.Unsigned64Attribute("offset"), size);
  if (columns <= 0 || rows <= 0 || pixels.size() != size)
    throw std::runtime_error("an image lacks its pixels");
  const double scale = std::min(width / columns, tallest_ / rows);
  return {{scale * rows, [=](cairo_t* pen) {
             cairo_surface_t* surface =
                 cairo_image_surface_create(CAIRO_FORMAT_RGB24, columns, rows);
             if (unsigned char* data = cairo_image_surface_get_data(surface))
               std::memcpy(data, pixels.data(), size);
             cairo_surface_mark_dirty(surface);
             cairo_scale(pen, scale, scale);
             cairo_set_source_surface(pen, surface, 0, 0);
             cairo_paint(pen);
             cairo_surface_destroy(surface);
           }}};
}

Slices Layout::Contents(double width) const {
  constexpr double kIndent = 16;
  constexpr double kNumberWidth = 24;
  Slices entries;
  for (const std::string& id : anchor_order) {
    const Anchor& anchor = anchors.at(id);
    const bool is_chapter = anchor.level == 1;
    const double size = is_chapter ? 9 : 7.6;
    const double left = kIndent * (anchor.level - 1);
    const double top = is_chapter ? 3.5 : 0;
    const double height = top + 1.45 * size;
    entries.push_back({height, [=, this, &anchor](cairo_t* pen) {
                         const Type title = Label(anchor.title, size, width - left - kNumberWidth);
                         SetColour(pen, AttributeOf(root_, is_chapter ? "ink" : "quiet"));
                         DrawLabel(pen, title, left, top);
                         DrawLabel(pen, Label(std::to_string(anchor.page), size, kNumberWidth),
                                   width, top, true);
                         constexpr double kLeader[] = {0.5, 2.5};
                         cairo_set_dash(pen, kLeader, 2, 0);
                         cairo_set_line_width(pen, kHairline);
                         cairo_move_to(pen, width - kNumberWidth + 4, top + 0.9 * size);
                         cairo_line_to(pen, left + WidthOf(title) + 4, top + 0.9 * size);
                         cairo_stroke(pen);
                         Link(pen, id, 0, width, height);
                       }});
  }
  return entries;
}

}  // namespace nearmiss::typeset
