#include "model/io/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include "base/text.h"
#include "model/io/limits.h"
#include "model/io/other_formats.h"

namespace nearmiss {
namespace {

class YamlConverter {
 public:
  YamlConverter(const std::filesystem::path& file, Inputs& inputs) : file_(file), inputs_(inputs) {}

  Node Convert(const YAML::Node& source, int depth) {
    Node node{.place = {file_.string(), source.Mark().line + 1}};
    if (depth > kDeepestNesting) {
      throw InputError(node.place, fmt::format("values nest more than {} deep; look for an alias "
                                               "that holds itself",
                                               kDeepestNesting));
    }
    Spend(source, node.place);
    if (source.IsMap()) {
      AddEntries(source, depth, node);
    } else if (source.IsSequence()) {
      node.kind = Node::Kind::kArray;
      for (const YAML::Node& item : source) node.children.push_back(Convert(item, depth + 1));
    } else if (source.IsScalar()) {
      node.kind = Node::Kind::kScalar;
      const std::optional<double> number = ParseNumber(source.Scalar());
      // A name such as "007" must keep its spelling.
      const bool is_number =
          number && (source.Tag() != "!" || fmt::format("{}", *number) == source.Scalar());
      node.scalar = is_number ? Node::Scalar(*number) : Node::Scalar(source.Scalar());
    }
    return node;
  }

 private:
  /// Long text counts as many values, since each alias of it is a copy.
  void Spend(const YAML::Node& source, const Place& place) {
    constexpr std::size_t kBytesPerValue = 256;
    values_ += 1 + (source.IsScalar() ? source.Scalar().size() / kBytesPerValue : 0);
    if (values_ > kMostYamlValues) {
      throw InputError(place, fmt::format("with its aliases written out, the file has more than {} "
                                          "values; use fewer",
                                          kMostYamlValues));
    }
  }

  void AddEntries(const YAML::Node& map, int depth, Node& table) {
    std::map<std::string, std::list<Node>::iterator> by_key;
    std::list<Node> merged;
    for (const auto& entry : map) {
      Node child = Convert(entry.second, depth + 1);
      child.place.line = entry.first.Mark().line + 1;
      if (!entry.first.IsScalar()) throw InputError(child.place, "a key is not a name; correct it");
      Spend(entry.first, child.place);
      child.key = entry.first.Scalar();
      if (entry.second.IsNull() && ParseNumber(child.key)) {  // As in {radius: 0,05}.
        throw InputError(child.place,
                         fmt::format("{} stands where a key should; write numbers with "
                                     "a decimal point",
                                     child.key));
      }
      // To YAML it is a letter, so the key would be an unknown one, at the wrong depth.
      if (child.key.find("\u00A0") != std::string::npos) {
        throw InputError(child.place,
                         "the key has a no-break space in or before it, as in text copied from a "
                         "web page; type a plain space");
      }
      if (child.key == "<<") {
        if (child.kind == Node::Kind::kTable) merged.splice(merged.end(), child.children);
        for (Node& one : child.children) merged.splice(merged.end(), one.children);
        continue;
      }
      if (const auto earlier = by_key.find(child.key); earlier != by_key.end()) {
        inputs_.Warn(child.place,
                     Declared("repeated-key", {child.key},
                              fmt::format("\"{}\" appears twice, and the last one counts; keep one",
                                          child.key)));
        table.children.erase(earlier->second);
      }
      const auto added = table.children.insert(table.children.end(), std::move(child));
      by_key[added->key] = added;
    }
    for (Node& child : merged) {
      if (by_key.try_emplace(child.key).second) table.children.push_back(std::move(child));
    }
    table.children.remove_if([](const Node& child) {
      return child.kind != Node::Kind::kScalar && child.children.empty();
    });
  }

  const std::filesystem::path& file_;
  Inputs& inputs_;
  std::size_t values_ = 0;
};

/// YAML::Load drops all but the first, and YAML::LoadAll never ends on some malformed files.
void RefuseSecondDocument(std::string_view text, const Place& first) {
  bool has_ended = false;
  for (Place place{first.file, 1}; !text.empty(); ++place.line) {
    std::string_view line = TakeLine(text);
    if (place.line > first.line && line.starts_with("---")) {
      has_ended = true;
      line.remove_prefix(3);
    }
    if (has_ended && !Trim(line.substr(0, line.find('#'))).empty())
      throw InputError(place, "a second YAML document begins here; keep one, or remove the ---");
  }
}

}  // namespace

Node ReadYaml(const std::filesystem::path& file, const Place& named_at, Inputs& inputs) {
  const std::string text = inputs.ReadText(file, named_at, kLargestYamlFile);
  try {
    Node top = YamlConverter(file, inputs).Convert(YAML::Load(text), 0);
    if (top.kind != Node::Kind::kTable || top.children.empty()) {
      throw InputError({file.string()}, "the file has no keys; expected a YAML map");
    }
    RefuseSecondDocument(text, top.place);
    return top;
  } catch (const YAML::DeepRecursion& error) {
    throw InputError({file.string(), error.mark.line + 1},
                     fmt::format("values nest more than {} deep; flatten them", kDeepestNesting));
  } catch (const YAML::Exception& error) {
    RefusePastedText(text, {file.string(), error.mark.line + 1});
    throw InputError(
        {file.string(), error.mark.line + 1},
        fmt::format(
            "{}; correct the YAML at column {}{}", error.msg, error.mark.column + 1,
            text.find('\t') != std::string::npos ? ", and indent with spaces, not tabs" : ""));
  }
}

}  // namespace nearmiss
