// A recording as the page reads it.
#pragma once

#include "Simbody/visualizer/detail/Recording.h"

namespace carom::detail {

/// The page up to its data, and after it. The build makes them from the folder `page`, and leaves
/// them empty if three.js or dygraphs is missing.
extern const std::string_view PageBeforeData, PageAfterData;

/// JSON that can stand within a script element.
void writePageData(std::ostream& out, const Excerpt& excerpt, bool isLive);
void writePage(std::ostream& out, const Excerpt& excerpt, bool isLive);

} // namespace carom::detail
