#include "Nonsmooth/solvers/core/detail/InputChecks.h"

#include "SimTKcommon/errors/Checks.h"

namespace carom::detail {

void requireValid(const SolveOptions& options) {
    requirePositive("The tolerance", requireFinite("The tolerance", options.tolerance));
    if (!(options.timeLimit > 0))
        failArgument("The time limit is {}. Give a positive number of seconds.",
                     Shown{options.timeLimit});
    if (options.maxIterations < 0)
        failArgument("The iteration limit is {}. Give zero or more.", options.maxIterations);
    if (options.threads < 1)
        failArgument("The number of threads is {}. Give 1 or more.", options.threads);
}

void requireLength(const char* name, Eigen::Index length, Eigen::Index expected) {
    if (length != expected)
        failArgument("{} has size {}, but the problem needs size {}. Make the sizes agree.", name,
                     length, expected);
}

void requireVector(const char* name, const DenseVector& vector, Eigen::Index size) {
    requireLength(name, vector.size(), size);
    for (Eigen::Index i = 0; i < size; ++i)
        if (!std::isfinite(vector[i]))
            failArgument("{}[{}] is {}. Give a finite number.", name, i, Shown{vector[i]});
}

void requireMatrix(const char* name, const CsrMatrix& matrix, Eigen::Index rows,
                   Eigen::Index columns) {
    if (matrix.rows() != rows || matrix.cols() != columns)
        failArgument("{} has size {} by {}, but the problem needs {} by {}. Make the sizes agree.",
                     name, matrix.rows(), matrix.cols(), rows, columns);
    for (int row = 0; row < rows; ++row)
        for (CsrMatrix::InnerIterator entry(matrix, row); entry; ++entry)
            if (!std::isfinite(entry.value()))
                failArgument("{}({}, {}) is {}. Give a finite number.", name, row, entry.col(),
                             Shown{entry.value()});
}

void requireMatrixSize(std::string_view name, long long rows, long long columns,
                       long long entries) {
    if (rows < 0 || columns < 0 || entries < 0)
        failArgument("{} has size {} by {}, with {} entries. Give sizes that are not negative.",
                     name, rows, columns, entries);
    if (rows > MaxMatrixOrder || columns > MaxMatrixOrder)
        failArgument(
            "{} has size {} by {}, past the limit of {} rows or columns. Split the problem.", name,
            rows, columns, MaxMatrixOrder);
    if (entries > MaxMatrixEntries)
        failArgument("{} has {} entries, past the size limit of {}. Split the problem.", name,
                     entries, MaxMatrixEntries);
}

void requireOrderAtMost(const char* method, Eigen::Index order, int limit) {
    if (order > limit)
        failArgument(
            "The problem has size {}, past the limit of {} for {}. Use the default solver.", order,
            limit, method);
}

void requireRelaxation(Real relaxation) {
    if (!(relaxation > 0 && relaxation < 2))
        failArgument("The relaxation is {}. Give a number between 0 and 2.", Shown{relaxation});
}

Real safeNorm(const DenseVector& vector) {
    const Real plain = vector.norm();
    if ((plain > 1e-140 && plain < 1e140) || std::isnan(plain) || vector.size() == 0) return plain;
    const Real largest = vector.lpNorm<Eigen::Infinity>();
    return largest > 0 && largest < Unbounded ? largest * (vector / largest).norm() : largest;
}

} // namespace carom::detail
