#pragma once

#include "model/io/node.h"

namespace nearmiss {

// A resolved campaign ends with comments that give the default of each key that has one written in.
// They tell `compare` what the log of an earlier release means when it lacks the key.

/// Keeps the default as the only child of a scalar. Any other node stays as it is.
void NoteDefault(Node& value, Node::Scalar fallback);

/// Null if none is noted.
[[nodiscard]] const Node* DefaultOf(const Node& value);

/// The document as TOML, and then its defaults.
[[nodiscard]] std::string ToResolvedText(const Node& document);

/// The reverse. `name` is what messages call the text.
[[nodiscard]] Node ParseResolvedText(std::string_view text, const std::string& name);

}  // namespace nearmiss
