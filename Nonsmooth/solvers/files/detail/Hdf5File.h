// Arrays of numbers in an HDF5 file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <vector>

namespace carom::detail {

/// While one exists HDF5 prints nothing, and other threads wait to make theirs. The types are int,
/// long long and double.
class Hdf5File {
public:
    /// A new file in memory. HDF5 cannot close a file on a full disk, so it never writes to one.
    Hdf5File();
    explicit Hdf5File(const std::filesystem::path& path);
    Hdf5File(const Hdf5File&) = delete;
    Hdf5File& operator=(const Hdf5File&) = delete;
    ~Hdf5File();

    bool has(const std::string& name) const;
    long long length(const std::string& name) const;
    template <class T> std::vector<T> read(const std::string& name, long long limit) const;

    /// Also makes the groups that the name passes through.
    template <class T> void write(const std::string& name, const T* values, long long count);
    std::string image() const;

private:
    struct Silence {
        Silence();
        ~Silence();

        std::scoped_lock<std::mutex> lock;
        int (*printer)(std::int64_t, void*) = nullptr;
        void* printerData = nullptr;
    };

    Silence silence_;
    std::int64_t id_;
};

} // namespace carom::detail
