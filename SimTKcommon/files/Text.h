#pragma once

#include <string>
#include <string_view>

namespace carom {

/// From the bytes of a text file, which may be in UTF-16. A byte-order mark stays.
std::string convertToUtf8(std::string_view bytes);

} // namespace carom
