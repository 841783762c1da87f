// Opening and replacing files, with errors that name them.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>

namespace carom::detail {

void openForReading(const std::filesystem::path& path, std::filebuf& file);
/// The whole of it, if it has no more bytes than this.
std::string readStartOfFile(const std::filesystem::path& path, std::size_t mostBytes);

/// Cached outlasts the process, and OnDisk a loss of power.
enum class Durability { Cached, OnDisk };

/// Has `write` fill a draft beside the file, and puts the draft in its place once it is whole.
void replaceFile(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write,
                 Durability durability = Durability::Cached);

} // namespace carom::detail
