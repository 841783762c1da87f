#include "Nonsmooth/solvers/files/detail/WholeFile.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <cerrno>
#include <random>

namespace carom::detail {

namespace fs = std::filesystem;

void openForReading(const fs::path& path, std::filebuf& file) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) fail("{} is a folder. Name a file.", path.string());
    if (!file.open(path, std::ios::in | std::ios::binary))
        fail("Cannot read {}: {}. Check the path.", path.string(),
             std::generic_category().message(errno));
}

void replaceFile(const fs::path& path, const std::function<void(std::ostream&)>& write) {
    // A link, a pipe or a device is written through, since a rename would replace it.
    std::error_code error;
    const fs::file_status old = fs::symlink_status(path, error);
    const bool direct = fs::exists(old) && !fs::is_regular_file(old);
    fs::path draft = path;
    if (!direct) draft += fmt::format(".{:08x}.part", std::random_device()());

    errno = 0;
    error.clear();
    std::ofstream file(draft, std::ios::binary);
    if (file) {
        write(file);
        file.close();
    }
    if (!file) error.assign(errno != 0 ? errno : EIO, std::generic_category());
    else if (!direct) fs::rename(draft, path, error);
    std::error_code ignored;
    if (!error) {
        if (fs::is_regular_file(old)) fs::permissions(path, old.permissions(), ignored);
        return;
    }
    if (!direct) fs::remove(draft, ignored);
    fail("Cannot write {}: {}. Choose another place.", path.string(), error.message());
}

} // namespace carom::detail
