#pragma once

#include <string>
#include <string_view>

namespace carom {

/// From the bytes of a text file in UTF-8, UTF-16 or, failing those, Latin-1. A byte-order mark
/// stays.
std::string convertToUtf8(std::string_view bytes);

} // namespace carom
