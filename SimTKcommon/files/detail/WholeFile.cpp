#include "SimTKcommon/files/detail/WholeFile.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <array>
#include <cerrno>
#include <random>

#include <fcntl.h>
#include <unistd.h>

namespace carom::detail {

namespace fs = std::filesystem;

namespace {

std::error_code lastError() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

std::error_code flushToDisk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return lastError();
    // EINVAL comes from a file system that has no such operation.
    const std::error_code error =
        fsync(descriptor) == 0 || errno == EINVAL ? std::error_code() : lastError();
    close(descriptor);
    return error;
}

/// Removes a draft that has not been put in place.
struct Draft {
    explicit Draft(const fs::path& file)
        : path(fmt::format("{}.{:08x}.part", file.string(), std::random_device()())) {}
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() {
        std::error_code ignored;
        fs::remove(path, ignored);
    }
    fs::path path;
};

std::error_code fillFile(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    errno = 0;
    std::ofstream file(path, std::ios::binary);
    if (file) {
        write(file);
        file.close();
    }
    return file ? std::error_code() : lastError();
}

} // namespace

void openForReading(const fs::path& path, std::filebuf& file) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) fail("{} is a folder. Name a file.", path.string());
    if (!file.open(path, std::ios::in | std::ios::binary))
        fail("Cannot read {}: {}. Check the path.", path.string(),
             std::generic_category().message(errno));
}

std::string readStartOfFile(const std::filesystem::path& path, std::size_t mostBytes) {
    std::filebuf file;
    openForReading(path, file);
    std::string bytes;
    std::array<char, 1 << 16> block{};
    for (std::size_t count = 1; count > 0; bytes.append(block.data(), count))
        count = file.sgetn(block.data(), static_cast<std::streamsize>(
                                             std::min(block.size(), mostBytes - bytes.size())));
    return bytes;
}

void replaceFile(const fs::path& path, const std::function<void(std::ostream&)>& write,
                 Durability durability) {
    std::error_code error, ignored;
    // The file behind a link is replaced, and the link stays. /dev/stdout is such a link, to a file
    // that others hold open.
    fs::path target = path;
    if (fs::is_symlink(path, ignored) && fs::is_regular_file(path, ignored) &&
        !path.string().starts_with("/dev/") && !path.string().starts_with("/proc/"))
        target = fs::canonical(path, ignored);
    const fs::file_status old = fs::symlink_status(target, ignored);

    if (fs::exists(old) && !fs::is_regular_file(old)) {
        error = fillFile(path, write); // A rename would replace the pipe or device itself.
    } else {
        const Draft draft(target);
        error = fillFile(draft.path, write);
        if (!error && durability == Durability::OnDisk) error = flushToDisk(draft.path);
        if (!error && fs::is_regular_file(old))
            fs::permissions(draft.path, old.permissions(), ignored);
        if (!error) fs::rename(draft.path, target, error);
    }
    if (error) fail("Cannot write {}: {}. Choose another place.", path.string(), error.message());
}

} // namespace carom::detail
