// docs/checkpoints.md gives the layout of these items.
#include "SimTKcommon/checkpoints/Archive.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/values/Value.h"

#include <bit>

namespace carom {

using detail::fail;

std::string Archive::place() const { return sections_.empty() ? "the run" : sections_.back(); }

void Archive::transferTag(char tag) {
    if (!isRestoring_) bytes_ += tag;
    else if (isAtEnd() || bytes_[position_++] != tag)
        fail("it is of another model: it holds other values for {} than this program asks for. "
             "Restore it with the program that saved it.",
             place());
}

void Archive::transferWord(char tag, unsigned long long& word) {
    transferTag(tag);
    if (!isRestoring_) return detail::appendLittleEndian(bytes_, word, sizeof word);
    require(bytes_.size() - position_ >= sizeof word);
    word = detail::readLittleEndian(std::string_view(bytes_).substr(position_, sizeof word));
    position_ += sizeof word;
}

void Archive::transferText(char tag, std::string& text) {
    unsigned long long length = text.size();
    transferWord(tag, length);
    if (!isRestoring_) {
        bytes_ += text;
        return;
    }
    require(length <= bytes_.size() - position_);
    text.assign(bytes_, position_, length);
    position_ += length;
}

void Archive::transferItem(long long& value) {
    auto word = std::bit_cast<unsigned long long>(value);
    transferWord('i', word);
    value = std::bit_cast<long long>(word);
}

void Archive::transferItem(Real& value) {
    auto word = std::bit_cast<unsigned long long>(value);
    transferWord('r', word);
    value = std::bit_cast<Real>(word);
}

void Archive::transferItem(std::string& value) { transferText('s', value); }

std::size_t Archive::count(std::size_t size) {
    unsigned long long word = size;
    transferWord('n', word);
    if (isRestoring_) require(word <= bytes_.size() - position_);
    return word;
}

void Archive::open(const std::string& name) {
    std::string saved = name;
    transferText('{', saved);
    if (saved != name)
        fail("it is of another model: it has {} where this one has {}. Restore it with the program "
             "that saved it.",
             detail::printable(saved), name);
    sections_.push_back(name);
}

void Archive::close() {
    transferTag('}');
    sections_.pop_back();
}

void Archive::requireSame(const std::string& what, const std::string& value, const char* remedy) {
    std::string saved = value;
    transferItem(saved);
    if (saved != value)
        fail("it is of another model: {} is {} there, and {} here. {}", what,
             detail::printable(saved), value, remedy);
}

void Archive::require(bool isSound) const {
    if (!isSound) fail("its values for {} contradict each other. Use another checkpoint.", place());
}

void Archive::refuse(const std::string& reason) const {
    fail("{} cannot be saved: {}", place(), reason);
}

void Archive::refuseType(const std::type_info& type) const {
    refuse(fmt::format("nothing says how to save a {}. Give that type the member \"void "
                       "transfer(carom::Archive& archive)\", which calls archive(its members).",
                       detail::typeName(type)));
}

} // namespace carom
