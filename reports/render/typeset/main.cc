// nearmiss-pdf FILE: prints a PDF. The file holds XML boxes, a null byte, and the images' pixels.

#include <fstream>
#include <iostream>
#include <sstream>

#include "reports/render/typeset/sheets.h"

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: nearmiss-pdf FILE; see nearmiss report --pdf");
    std::ostringstream file;
    file << std::ifstream(argv[1], std::ios::binary).rdbuf();
    const std::string_view bytes = file.view();
    const std::size_t end = bytes.find('\0');
    tinyxml2::XMLDocument boxes;
    if (end == std::string_view::npos || boxes.Parse(bytes.data(), end) != tinyxml2::XML_SUCCESS ||
        boxes.RootElement() == nullptr) {
      throw std::runtime_error(std::string(argv[1]) + ": nearmiss did not write this");
    }
    std::cout << nearmiss::typeset::DrawSheets(*boxes.RootElement(), bytes.substr(end + 1));
    return std::cout.flush() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
