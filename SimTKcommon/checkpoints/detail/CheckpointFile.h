// The frame around the values of a checkpoint: its mark, version, length and checksum.
#pragma once

#include <cstdint>
#include <string>

namespace carom::detail {

inline constexpr std::uint32_t CheckpointVersion = 1;

/// CRC-32. It may go on from that of the bytes before these.
std::uint32_t checksumOf(std::string_view bytes, std::uint32_t before = 0);
/// The file is replaced whole, or not at all.
void writeCheckpointFile(const std::string& path, const std::string& values);
/// Throws unless the file is whole, and of a version that this one reads.
std::string readCheckpointFile(const std::string& path);

} // namespace carom::detail
