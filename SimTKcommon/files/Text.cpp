#include "SimTKcommon/files/Text.h"

#include <pugixml.hpp>

namespace carom {

std::string convertToUtf8(std::string_view bytes) {
    const bool isLittle = bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == 0),
               isBig = bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == 0);
    if (!isLittle && !isBig) return std::string(bytes);
    std::wstring wide(bytes.size() / 2, 0);
    for (std::size_t i = 0; i < wide.size(); ++i)
        wide[i] = static_cast<unsigned char>(bytes[2 * i + (isBig ? 1 : 0)]) |
                  static_cast<unsigned char>(bytes[2 * i + (isBig ? 0 : 1)]) << 8;
    return pugi::as_utf8(wide);
}

} // namespace carom
