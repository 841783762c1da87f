#include "Nonsmooth/graph/Algebra.h"

#include "SimTKcommon/errors/detail/Fail.h"

#include <algorithm>

namespace carom {

SimpleMatrix::SimpleMatrix(int rows, int columns, Siconos::Storage storage, int)
    : rows_(rows), columns_(columns), storage_(storage) {
    constexpr long long MostDenseEntries = 1'000'000'000;
    if (rows < 0 || columns < 0)
        detail::failNegativeSize("A SimpleMatrix", std::min(rows, columns));
    if (storage == Siconos::SPARSE) return;
    if (1LL * rows * columns > MostDenseEntries)
        detail::failArgument(
            "A dense SimpleMatrix of size {} by {} is past the limit of {} entries. Pass "
            "Siconos::SPARSE.",
            rows, columns, MostDenseEntries);
    dense_.resize(std::size_t(rows) * columns);
}

SimpleMatrix::SimpleMatrix(std::initializer_list<std::initializer_list<Real>> rows)
    : SimpleMatrix(static_cast<int>(rows.size()),
                   rows.size() > 0 ? static_cast<int>(rows.begin()->size()) : 0) {
    for (auto next = dense_.begin(); const auto& row : rows) {
        detail::requireSize("A row of a SimpleMatrix", std::ssize(row), columns_);
        next = std::ranges::copy(row, next).out;
    }
}

SimpleMatrix::SimpleMatrix(const Matrix& matrix) : SimpleMatrix(matrix.nrow(), matrix.ncol()) {
    for (int i = 0; i < rows_; ++i)
        for (int j = 0; j < columns_; ++j) (*this)(i, j) = matrix(i, j);
}

long long SimpleMatrix::placeOf(int i, int j) const {
    detail::requireIndex("A row of a SimpleMatrix", i, rows_);
    detail::requireIndex("A column of a SimpleMatrix", j, columns_);
    return 1LL * i * columns_ + j;
}

Real SimpleMatrix::getValue(int i, int j) const {
    if (storage_ == Siconos::DENSE) return dense_[placeOf(i, j)];
    const auto found = sparse_.find(placeOf(i, j));
    return found == sparse_.end() ? 0 : found->second;
}

Real& SimpleMatrix::operator()(int i, int j) {
    edits_.note();
    return storage_ == Siconos::DENSE ? dense_[placeOf(i, j)] : sparse_[placeOf(i, j)];
}

void SimpleMatrix::zero() {
    edits_.note();
    std::ranges::fill(dense_, 0);
    sparse_.clear();
}

void SimpleMatrix::eye() {
    zero();
    for (int i = 0; i < std::min(rows_, columns_); ++i) (*this)(i, i) = 1;
}

void SimpleMatrix::resize(int rows, int columns) {
    SimpleMatrix resized(rows, columns, storage_);
    forEachEntry([&](int i, int j, Real value) {
        if (i < rows && j < columns) resized(i, j) = value;
    });
    *this = std::move(resized);
}

SimpleMatrix& SimpleMatrix::operator*=(Real factor) {
    edits_.note();
    for (Real& value : dense_) value *= factor;
    for (auto& entry : sparse_) entry.second *= factor;
    return *this;
}

} // namespace carom
