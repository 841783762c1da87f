#include "SimTKcommon/xml/detail/XmlFile.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/Text.h"

#include <algorithm>

namespace carom::detail {

// pugixml would convert the text too, but into a buffer in which no line can be counted.
XmlFile::XmlFile(std::string_view bytes, std::string name, unsigned options)
    : name_(std::move(name)), text_(convertToUtf8(bytes)) {
    for (std::size_t i = 0; i < text_.size(); ++i)
        if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n'))
            lineEnds_.push_back(static_cast<std::ptrdiff_t>(i));
    if (const std::size_t zero = text_.find('\0');
        zero != std::string::npos && text_.find_first_not_of('\0', zero) != std::string::npos)
        fail("{}: there is a zero byte, so this is not text. Save it as UTF-8 or UTF-16.",
             placeAt(static_cast<std::ptrdiff_t>(zero)));
    // pugixml ends the text by overwriting its last character, which may belong to a fragment.
    const pugi::xml_parse_result parsed =
        document_.load_buffer_inplace(text_.data(), text_.size() + 1, options, pugi::encoding_utf8);
    if (!parsed)
        fail("{}: this is not well-formed XML ({}). Check the tags and the quotes there.",
             placeAt(parsed.offset), parsed.description());
    document_.find_node([this](pugi::xml_node node) {
        if (node.type() == pugi::node_element) elements_.push_back(node);
        return false;
    });
}

std::string XmlFile::placeAt(std::ptrdiff_t offset) const {
    return fmt::format("{}, line {}", name_,
                       std::ranges::lower_bound(lineEnds_, offset) - lineEnds_.begin() + 1);
}

} // namespace carom::detail
