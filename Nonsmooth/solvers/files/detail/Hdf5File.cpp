#ifdef CAROM_HAS_HDF5

#include "Nonsmooth/solvers/files/detail/Hdf5File.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <hdf5.h>

#include <exception>

namespace carom::detail {
namespace {

/// Owns a data set, a data space, a type or a list of properties.
class Hdf5Id {
public:
    explicit Hdf5Id(hid_t id) : id_(id) {}
    Hdf5Id(const Hdf5Id&) = delete;
    Hdf5Id& operator=(const Hdf5Id&) = delete;
    ~Hdf5Id() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

template <class T> hid_t nativeType() {
    if constexpr (std::is_same_v<T, int>) return H5T_NATIVE_INT;
    else if constexpr (std::is_same_v<T, long long>) return H5T_NATIVE_LLONG;
    else return H5T_NATIVE_DOUBLE;
}

std::mutex& hdf5Mutex() {
    static std::mutex mutex;
    return mutex;
}

[[noreturn]] void failToRead(const std::string& name) {
    fail("{} is missing or damaged, or holds no numbers. Save the file again.", name);
}

} // namespace

Hdf5File::Silence::Silence() : lock(hdf5Mutex()) {
    H5Eget_auto2(H5E_DEFAULT, &printer, &printerData);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5File::Silence::~Silence() {
    // A damaged file makes HDF5 leak, of which it would complain when the program ends.
    if (std::uncaught_exceptions() == 0) H5Eset_auto2(H5E_DEFAULT, printer, printerData);
}

Hdf5File::Hdf5File() {
    const Hdf5Id access(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_fapl_core(access, 1 << 20, false);
    id_ =
        H5Fcreate("/dev/null/in-memory", H5F_ACC_TRUNC, H5P_DEFAULT, access); // A name no file has.
    if (id_ < 0) fail("HDF5 cannot make a file in memory. Free some memory.");
}

Hdf5File::Hdf5File(const std::filesystem::path& path)
    : id_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {
    if (id_ >= 0) return;
    if (H5Fis_hdf5(path.c_str()) > 0)
        fail("The HDF5 file is cut off or damaged, or is being written. Save it again.");
    fail("This is not an HDF5 file, or it is cut off. Give a problem in the FCLIB format.");
}

Hdf5File::~Hdf5File() { H5Fclose(id_); }

bool Hdf5File::has(const std::string& name) const {
    const htri_t exists = H5Lexists(id_, name.c_str(), H5P_DEFAULT);
    if (exists < 0) failToRead(name);
    return exists > 0;
}

long long Hdf5File::length(const std::string& name) const {
    const Hdf5Id data(H5Dopen2(id_, name.c_str(), H5P_DEFAULT)), space(H5Dget_space(data));
    const long long count = H5Sget_simple_extent_npoints(space);
    if (count < 0) failToRead(name);
    return count;
}

template <class T> std::vector<T> Hdf5File::read(const std::string& name, long long limit) const {
    const long long count = length(name);
    if (count > limit)
        fail("{} has size {}, past the limit of {}. Correct or split it.", name, count, limit);
    if (count == 0) return {};
    const Hdf5Id data(H5Dopen2(id_, name.c_str(), H5P_DEFAULT)),
        transfer(H5Pcreate(H5P_DATASET_XFER));
    const Hdf5Id type(H5Dget_type(data));
    if ((H5Tget_class(type) != H5T_INTEGER && H5Tget_class(type) != H5T_FLOAT) ||
        H5Tget_size(type) > 16 ||
        H5Tget_precision(type) + std::size_t(H5Tget_offset(type)) > 8 * H5Tget_size(type))
        failToRead(name);
    // Deflate, the usual filter, packs at most 1032 bytes into one. Numbers that were never stored
    // would take memory all the same.
    if (hsize_t(count) > 2000 * (H5Dget_storage_size(data) + 1000)) failToRead(name);
    if constexpr (std::is_integral_v<T>) // HDF5 would otherwise clip or round an index.
        if (H5Pset_type_conv_cb(
                transfer,
                [](H5T_conv_except_t, hid_t, hid_t, void*, void*, void*) { return H5T_CONV_ABORT; },
                nullptr) < 0)
            fail("HDF5 cannot prepare to read {}. Free some memory.", name);
    std::vector<T> values(count);
    if (H5Dread(data, nativeType<T>(), H5S_ALL, H5S_ALL, transfer, values.data()) >= 0)
        return values;
    if (std::is_integral_v<T>)
        fail("{} is damaged, or holds an index that is out of range or not whole. Save the file "
             "again.",
             name);
    failToRead(name);
}

template <class T> void Hdf5File::write(const std::string& name, const T* values, long long count) {
    const hsize_t size = count;
    const Hdf5Id space(H5Screate_simple(1, &size, nullptr)), links(H5Pcreate(H5P_LINK_CREATE));
    H5Pset_create_intermediate_group(links, 1);
    const Hdf5Id data(
        H5Dcreate2(id_, name.c_str(), nativeType<T>(), space, links, H5P_DEFAULT, H5P_DEFAULT));
    if (data < 0 ||
        (count > 0 && H5Dwrite(data, nativeType<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0))
        fail("HDF5 cannot store {}. Free some memory.", name);
}

std::string Hdf5File::image() const {
    const ssize_t size =
        H5Fflush(id_, H5F_SCOPE_LOCAL) < 0 ? -1 : H5Fget_file_image(id_, nullptr, 0);
    std::string bytes(std::max<ssize_t>(size, 0), '\0');
    if (size < 0 || H5Fget_file_image(id_, bytes.data(), bytes.size()) < 0)
        fail("HDF5 cannot finish the file. Free some memory.");
    return bytes;
}

template std::vector<int> Hdf5File::read(const std::string&, long long) const;
template std::vector<long long> Hdf5File::read(const std::string&, long long) const;
template std::vector<double> Hdf5File::read(const std::string&, long long) const;
template void Hdf5File::write(const std::string&, const int*, long long);
template void Hdf5File::write(const std::string&, const double*, long long);

} // namespace carom::detail

#endif
