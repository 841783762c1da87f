// Matrix Market files (math.nist.gov/MatrixMarket/formats.html).
#pragma once

#include "Nonsmooth/solvers/storage/AnyMatrix.h"

#include <filesystem>

namespace carom {

/// Reads coordinate and array files of real, integer or pattern entries, in general, symmetric or
/// skew-symmetric storage. Repeated entries are added. The limits are MaxMatrixOrder and
/// MaxMatrixEntries.
AnyMatrix readMatrixMarket(const std::filesystem::path& path);
/// The matrix has one column or one row.
DenseVector readMatrixMarketVector(const std::filesystem::path& path);

/// In full precision. A file that exists is replaced only once the new one is whole.
void writeMatrixMarket(const std::filesystem::path& path, const AnyMatrix& matrix);
void writeMatrixMarketVector(const std::filesystem::path& path, const DenseVector& vector);
/// The same without a header: one number a line.
void writeNumbers(const std::filesystem::path& path, const DenseVector& vector);

} // namespace carom
