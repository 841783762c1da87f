#include "Nonsmooth/solvers/files/Fclib.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"

#ifdef CAROM_HAS_HDF5

#include "Nonsmooth/solvers/files/detail/Hdf5File.h"
#include "SimTKcommon/files/detail/WholeFile.h"

#include <algorithm>

namespace carom {
namespace {

using detail::Hdf5File;

// A matrix's "nz" is its number of triplets, or one of these.
constexpr int compressedColumns = -1, compressedRows = -2;

DenseVector readVector(const Hdf5File& file, const std::string& name) {
    const std::vector<Real> values = file.read<Real>(name, MaxMatrixOrder);
    return Eigen::Map<const DenseVector>(values.data(), std::ssize(values));
}

long long readInteger(const Hdf5File& file, const std::string& name) {
    const std::vector<long long> values = file.read<long long>(name, 1);
    if (values.empty()) detail::fail("{} is empty. Give one integer.", name);
    return values[0];
}

/// The first `count` entries. An array may be longer, by the spare capacity of its matrix.
template <class T>
std::vector<T> readFirst(const Hdf5File& file, const std::string& name, long long count) {
    if (const long long length = file.length(name); length < count)
        detail::fail("{} has size {}, but the matrix needs {}. Save the problem again.", name,
                     length, count);
    std::vector<T> values = file.read<T>(name, MaxMatrixEntries);
    values.resize(count);
    return values;
}

/// For each entry of a compressed matrix, its column or row.
std::vector<int> expandStarts(const Hdf5File& file, const std::string& name, long long lines) {
    const std::vector<int> starts = readFirst<int>(file, name + "/p", lines + 1);
    if (starts[0] != 0 || !std::ranges::is_sorted(starts) ||
        starts.back() > file.length(name + "/x") || starts.back() > MaxMatrixEntries)
        detail::fail("{0}/p has an index out of range. Make the starts rise from 0 to the size of "
                     "{0}/x, within the limit of {1}.",
                     name, MaxMatrixEntries);
    std::vector<int> lineOf;
    for (int line = 0; line < lines; ++line) lineOf.resize(starts[line + 1], line);
    return lineOf;
}

TripletMatrix readMatrix(const Hdf5File& file, const std::string& name) {
    const long long rows = readInteger(file, name + "/m"), columns = readInteger(file, name + "/n");
    const long long nz = readInteger(file, name + "/nz");
    if (nz < compressedRows)
        detail::fail(
            "{}/nz is {}. Give the number of triplets, -1 for compressed columns or -2 for "
            "compressed rows.",
            name, nz);
    detail::requireMatrixSize(name, rows, columns, std::max(nz, 0LL));

    // In real files the p of triplets holds their columns, although fclib.h says rows.
    const std::vector<int> outer =
        nz >= 0 ? readFirst<int>(file, name + "/p", nz)
                : expandStarts(file, name, nz == compressedRows ? rows : columns);
    const std::vector<int> inner = readFirst<int>(file, name + "/i", std::ssize(outer));
    const std::vector<Real> values = readFirst<Real>(file, name + "/x", std::ssize(outer));
    TripletMatrix matrix{static_cast<int>(rows), static_cast<int>(columns)};
    matrix.entries.reserve(outer.size());
    for (std::size_t k = 0; k < outer.size(); ++k) {
        const int row = nz == compressedRows ? outer[k] : inner[k];
        const int column = nz == compressedRows ? inner[k] : outer[k];
        if (row < 0 || row >= rows || column < 0 || column >= columns)
            detail::fail(
                "Entry {} of {} has the index ({}, {}), which is out of range for a {} by {} "
                "matrix. Count rows and columns from 0.",
                k, name, row, column, rows, columns);
        if (values[k] != 0) matrix.entries.emplace_back(row, column, values[k]);
    }
    return matrix;
}

TripletMatrix withBothTriangles(TripletMatrix matrix) {
    const auto has = [&](auto compare) {
        return std::ranges::any_of(
            matrix.entries, [&](const auto& entry) { return compare(entry.row(), entry.col()); });
    };
    if (matrix.rows != matrix.columns || (has(std::less()) && has(std::greater()))) return matrix;
    for (std::size_t k = 0, stored = matrix.entries.size(); k < stored; ++k)
        if (const auto entry = matrix.entries[k]; entry.row() != entry.col())
            matrix.entries.emplace_back(entry.col(), entry.row(), entry.value());
    return matrix;
}

FclibProblem readProblem(const Hdf5File& file) {
    const bool isLocal = file.has("/fclib_local");
    if (!isLocal && !file.has("/fclib_global"))
        detail::fail("There is neither /fclib_local nor /fclib_global. Give an FCLIB problem.");
    const std::string root = isLocal ? "/fclib_local/" : "/fclib_global/";
    if (const std::string name = root + (isLocal ? "V" : "G"); file.has(name))
        detail::fail("{} holds equality constraints, which are not supported. Eliminate them.",
                     name);

    const int dimension =
        static_cast<int>(std::clamp(readInteger(file, root + "spacedim"), -999LL, 999LL));
    const auto vector = [&](const char* name) {
        return readVector(file, root + "vectors/" + name);
    };
    if (isLocal)
        return FrictionProblem(dimension, readMatrix(file, root + "W"), vector("q"), vector("mu"));
    return GlobalFrictionProblem(dimension, withBothTriangles(readMatrix(file, root + "M")),
                                 readMatrix(file, root + "H"), vector("f"), vector("w"),
                                 vector("mu"));
}

void writeInteger(Hdf5File& file, const std::string& name, Eigen::Index value) {
    const int narrow = static_cast<int>(value);
    file.write(name, &narrow, 1);
}

void writeVector(Hdf5File& file, const std::string& name, const DenseVector& vector) {
    file.write(name, vector.data(), vector.size());
}

void writeMatrix(Hdf5File& file, const std::string& name, const CscMatrix& matrix) {
    writeInteger(file, name + "/m", matrix.rows());
    writeInteger(file, name + "/n", matrix.cols());
    writeInteger(file, name + "/nz", compressedColumns);
    writeInteger(file, name + "/nzmax", matrix.nonZeros());
    file.write(name + "/p", matrix.outerIndexPtr(), matrix.cols() + 1);
    file.write(name + "/i", matrix.innerIndexPtr(), matrix.nonZeros());
    file.write(name + "/x", matrix.valuePtr(), matrix.nonZeros());
}

void writeProblem(Hdf5File& file, const FrictionProblem& problem) {
    writeInteger(file, "/fclib_local/spacedim", problem.dimension());
    writeMatrix(file, "/fclib_local/W", AnyMatrix(problem.W()).csc());
    writeVector(file, "/fclib_local/vectors/q", problem.q());
    writeVector(file, "/fclib_local/vectors/mu", problem.mu());
}

void writeProblem(Hdf5File& file, const GlobalFrictionProblem& problem) {
    writeInteger(file, "/fclib_global/spacedim", problem.dimension());
    writeMatrix(file, "/fclib_global/M", problem.M());
    writeMatrix(file, "/fclib_global/H", problem.H());
    writeVector(file, "/fclib_global/vectors/f", problem.f());
    writeVector(file, "/fclib_global/vectors/w", problem.w());
    writeVector(file, "/fclib_global/vectors/mu", problem.mu());
}

} // namespace

bool hasFclib() { return true; }

FclibProblem readFclib(const std::filesystem::path& path) {
    std::filebuf readable;
    detail::openForReading(path, readable);
    try {
        return readProblem(Hdf5File(path));
    } catch (const Exception::Base& error) {
        detail::fail("{}: {}", path.string(), error.what());
    }
}

void writeFclib(const std::filesystem::path& path, const FclibProblem& problem) {
    Hdf5File file;
    std::visit([&](const auto& form) { writeProblem(file, form); }, problem);
    const std::string bytes = file.image();
    detail::replaceFile(path, [&](std::ostream& stream) { stream << bytes; });
}

} // namespace carom

#else

namespace carom {
namespace {

[[noreturn]] void failWithoutHdf5() {
    detail::fail("FCLIB files need HDF5, and this Carom was built without it. Install libhdf5-dev "
                 "and build it again.");
}

} // namespace

bool hasFclib() { return false; }
FclibProblem readFclib(const std::filesystem::path&) { failWithoutHdf5(); }
void writeFclib(const std::filesystem::path&, const FclibProblem&) { failWithoutHdf5(); }

} // namespace carom

#endif
