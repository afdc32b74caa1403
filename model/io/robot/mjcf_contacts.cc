#include "model/io/robot/mjcf_contacts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/suggest.h"
#include "base/transformed.h"

namespace nearmiss {
namespace {

using NamePair = std::pair<std::string, std::string>;

template <class Value>
const Value& LookUpContactName(const XmlElement& element, std::string_view attribute,
                               const std::map<std::string, Value>& known) {
  const std::string& name = element.Text(attribute);
  if (const auto found = known.find(name); found != known.end()) return found->second;
  element.Fail(fmt::format("has {}=\"{}\", which the file lacks; {}", attribute, name,
                           known.empty() ? "remove it" : Suggest(name, KeysOf(known))));
}

class ContactReader {
 public:
  ContactReader(const MjcfDocument& document, const std::map<std::string, ContactLink>& links)
      : document_(document),
        links_(links),
        is_off_(document.IsDisabled("contact")),
        filters_parents_(!document.IsDisabled("filterparent")) {}

  ContactRules Run() {
    for (const auto& [name, link] : links_) {
      for (const XmlElement& geom : link.geoms) NoteGeom(name, geom);
    }
    for (const XmlElement* item : document_.Items("contact")) NoteContactItem(*item);
    if (ChoiceOf(document_.option(), "override", "disable enable") == "enable") {
      for (auto& entry : rules_.margins)
        entry.second = document_.option().Number("o_margin", 0) / 2;
    }
    for (auto a = counts_.begin(); a != counts_.end(); ++a) {
      for (auto b = std::next(a); b != counts_.end(); ++b) Decide(a->first, b->first);
    }
    return std::move(rules_);
  }

 private:
  struct NamedGeom {
    std::string link;
    ContactMask mask;
  };

  void LowerMargin(const std::string& link, double margin) {
    double& least = rules_.margins.try_emplace(link, margin).first->second;
    least = std::min(least, margin);
  }

  void NoteGeom(const std::string& link, const XmlElement& geom) {
    const ContactMask mask = is_off_ ? ContactMask{0, 0} : MaskOf(geom);
    ++counts_[link][mask];
    rules_.masks[link].insert(mask);
    LowerMargin(link, geom.Number("margin", 0));
    const std::string* name = geom.Find("name");
    if (name != nullptr && !name->empty() && !geoms_.emplace(*name, NamedGeom{link, mask}).second)
      geom.Expected("name", "a new name");
  }

  void NoteContactItem(const XmlElement& item) {
    if (item.tag == "exclude") {
      excluded_.insert(std::minmax(LookUpContactName(item, "body1", links_).body,
                                   LookUpContactName(item, "body2", links_).body));
      return;
    }
    if (item.tag != "pair") item.Fail("does not belong in <contact>; expected pair or exclude");
    const NamedGeom& a = LookUpContactName(item, "geom1", geoms_);
    const NamedGeom& b = LookUpContactName(item, "geom2", geoms_);
    paired_[std::minmax(a.link, b.link)].insert(
        std::minmax(item.Text("geom1"), item.Text("geom2")));
    // The pair's margin replaces its geoms'.
    const double margin = document_.WithDefaults(item, "pair").Number("margin", 0);
    LowerMargin(a.link, margin / 2);
    LowerMargin(b.link, margin / 2);
  }

  /// Why MuJoCo checks the two only where a <pair> asks; null if their masks decide.
  [[nodiscard]] const char* BodyFilter(const ContactLink& a, const ContactLink& b) const {
    if (is_off_) return "contacts are disabled";
    if (a.weld.id == b.weld.id) return "no joint between them";
    if (excluded_.contains(std::minmax(a.body, b.body))) return "exclude";
    return filters_parents_ && a.weld.Adjoins(b.weld) ? "parent and child" : nullptr;
  }

  void Decide(const std::string& name_a, const std::string& name_b) {
    const ContactLink& a = links_.at(name_a);
    const ContactLink& b = links_.at(name_b);
    if (a.is_scenery && b.is_scenery) return;
    const char* const filter = BodyFilter(a, b);
    std::size_t checked = 0;
    for (const auto& [mask_a, count_a] : counts_.at(name_a)) {
      for (const auto& [mask_b, count_b] : counts_.at(name_b))
        checked += filter == nullptr && mask_a.Meets(mask_b) ? count_a * count_b : 0;
    }
    if (const auto pairs = paired_.find({name_a, name_b}); pairs != paired_.end() && !is_off_) {
      checked += std::ranges::count_if(pairs->second, [&](const NamePair& pair) {
        return filter != nullptr || !geoms_.at(pair.first).mask.Meets(geoms_.at(pair.second).mask);
      });
    }
    if (checked == a.geoms.size() * b.geoms.size()) return;
    (checked == 0 ? rules_.skipped : rules_.partly_skipped)
        .push_back(
            {name_a, name_b,
             fmt::format("MJCF: {}", filter != nullptr ? filter : "contype and conaffinity")});
  }

  const MjcfDocument& document_;
  const std::map<std::string, ContactLink>& links_;
  bool is_off_;
  bool filters_parents_;
  ContactRules rules_;
  std::map<std::string, std::map<ContactMask, std::size_t>> counts_;  ///< Of each link's geoms.
  std::map<std::string, NamedGeom> geoms_;
  std::set<NamePair> excluded_;                    ///< Bodies.
  std::map<NamePair, std::set<NamePair>> paired_;  ///< Geoms, by their links.
};

}  // namespace

ContactMask MaskOf(const XmlElement& geom) {
  const auto bits = [&](std::string_view attribute) {
    const double value = geom.Number(attribute, 1);
    if (value != std::floor(value) || value < INT32_MIN || value > UINT32_MAX)
      geom.Expected(attribute, "a whole number of 32 bits");
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
  };
  return {bits("contype"), bits("conaffinity")};
}

std::set<std::string> PairedGeoms(const MjcfDocument& document) {
  std::set<std::string> names;
  for (const XmlElement* item : document.Items("contact")) {
    if (item->tag == "pair") names.insert({item->Text("geom1"), item->Text("geom2")});
  }
  return names;
}

ContactRules ReadContactRules(const MjcfDocument& document,
                              const std::map<std::string, ContactLink>& links) {
  return ContactReader(document, links).Run();
}

}  // namespace nearmiss
