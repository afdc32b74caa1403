#pragma once

#include <string>
#include <vector>

namespace tinyxml2 {
class XMLElement;
}

namespace nearmiss {

/// Rewrites the <robot> `top`, which our own reader has accepted, so that urdfdom reads all of it
/// and gives it the same meaning. What can only be spelt otherwise is; an element that would make
/// urdfdom drop a link's shapes or refuse the file is left out, with a warning.
void RepairForUrdfdom(tinyxml2::XMLElement& top, const std::string& robot,
                      std::vector<std::string>& warnings);

/// Warns if urdfdom refuses the finished file, or finds fewer collision elements than it has.
void CheckWithUrdfdom(tinyxml2::XMLElement& top, const std::string& robot,
                      std::vector<std::string>& warnings);

}  // namespace nearmiss
