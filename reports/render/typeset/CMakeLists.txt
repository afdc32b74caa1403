# A program of its own, so that no other command loads Cairo, Pango and their forty libraries.
add_executable(nearmiss-pdf)
nearmiss_sources(nearmiss-pdf layout.cc main.cc sheets.cc)
nearmiss_configure(nearmiss-pdf COLD NO_PRECOMPILED)
target_link_libraries(nearmiss-pdf PRIVATE PkgConfig::TYPESETTING tinyxml2::tinyxml2 fmt::fmt)
install(TARGETS nearmiss-pdf)
