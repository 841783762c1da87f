#include "SimTKcommon/checkpoints/detail/CheckpointFile.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "SimTKcommon/files/detail/Bytes.h"
#include "SimTKcommon/files/detail/WholeFile.h"

#include <zlib.h>

namespace carom::detail {

namespace {

// As in PNG, the mark shows a file that has been copied as text.
constexpr std::string_view CheckpointMark = "\x89"
                                            "CAROM\r\n";
constexpr std::size_t VersionAt = 8, LengthAt = 12, ChecksumAt = 20, ValuesAt = 24;

} // namespace

std::uint32_t checksumOf(std::string_view bytes, std::uint32_t before) {
    return static_cast<std::uint32_t>(
        crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void writeCheckpointFile(const std::string& path, const std::string& values) {
    std::string head(CheckpointMark);
    appendLittleEndian(head, CheckpointVersion, LengthAt - VersionAt);
    appendLittleEndian(head, values.size(), ChecksumAt - LengthAt);
    appendLittleEndian(head, checksumOf(values, checksumOf(head)), ValuesAt - ChecksumAt);
    replaceFile(path, [&](std::ostream& out) { out << head << values; }, Durability::OnDisk);
}

std::string readCheckpointFile(const std::string& path) {
    std::filebuf file;
    openForReading(path, file);
    std::string head(ValuesAt, '\0');
    head.resize(file.sgetn(head.data(), ValuesAt));
    const auto field = [&](std::size_t from, std::size_t to) {
        return readLittleEndian(std::string_view(head).substr(from, to - from));
    };
    constexpr const char* remedy = "Use another copy, or remove it to start afresh";
    if (!CheckpointMark.starts_with(head.substr(0, VersionAt)))
        fail("{} is no checkpoint, or its start is damaged. Name a file that saveCheckpoint wrote.",
             path);
    if (head.size() < ValuesAt)
        fail("The checkpoint {} is damaged: it is cut off after {} bytes. {}.", path, head.size(),
             remedy);
    if (const std::uint64_t version = field(VersionAt, LengthAt); version > CheckpointVersion)
        fail("The checkpoint {} has the format version {}, and this Carom reads up to {}. Use a "
             "newer Carom. If none wrote it, the file is damaged.",
             path, version, CheckpointVersion);

    // It is read in pieces, so that a false length takes no memory.
    const std::uint64_t length = field(LengthAt, ChecksumAt);
    std::string values, piece(std::size_t(1) << 16U, '\0');
    while (values.size() <= length) {
        const std::streamsize count = file.sgetn(piece.data(), std::ssize(piece));
        if (count == 0) break;
        values.append(piece, 0, count);
    }
    if (values.size() != length)
        fail("The checkpoint {} is damaged: it is {} than the {} bytes that it declares. {}.", path,
             values.size() < length ? "shorter" : "longer", length + ValuesAt, remedy);
    if (checksumOf(values, checksumOf(head.substr(0, ChecksumAt))) != field(ChecksumAt, ValuesAt))
        fail("The checkpoint {} is damaged: its checksum does not match. {}.", path, remedy);
    return values;
}

} // namespace carom::detail
