// The vectors and matrices of which a model graph is made. They start as zeros.
#pragma once

#include "Nonsmooth/graph/Pointers.h"
#include "SimTKcommon/values/Matrix.h"

#include <atomic>
#include <map>

namespace carom {

namespace detail {

/// Counts the changes to any relation, and to any matrix that a run has copied. One look at it then
/// tells a step that none of its own has changed.
inline std::atomic<std::uint64_t> modelEdits = 0;

/// Counts the changes to one matrix. Assignment is one of them.
class EditCount {
public:
    EditCount() = default;
    EditCount(const EditCount&) {}
    EditCount& operator=(const EditCount&) { // NOLINT(bugprone-unhandled-self-assignment)
        note();
        return *this;
    }
    ~EditCount() = default;

    void note() {
        ++count_;
        if (isWatched_.load(std::memory_order_relaxed)) ++modelEdits;
    }
    std::uint64_t watch() const {
        isWatched_.store(true, std::memory_order_relaxed);
        return count_;
    }

private:
    std::uint64_t count_ = 0;
    mutable std::atomic<bool> isWatched_ = false;
};

} // namespace detail

namespace Siconos {
enum Storage { DENSE, SPARSE };
} // namespace Siconos

class SiconosVector : public Vector {
public:
    explicit SiconosVector(int size = 0, Real value = 0) : Vector(size, value) {}
    SiconosVector(std::initializer_list<Real> values)
        : Vector(static_cast<int>(values.size()), values.begin()) {}
    SiconosVector(const Vector& values) : Vector(values) {}
    SiconosVector(const SiconosVector& other) : Vector(other) {}
    using Vector::operator=;
    SiconosVector&
    operator=(const SiconosVector& other) { // NOLINT(bugprone-unhandled-self-assignment)
        Vector::operator=(other);
        return *this;
    }
    ~SiconosVector() = default;

    void zero() { setToZero(); }
    void fill(Real value) { setTo(value); }
    Real getValue(int i) const { return (*this)[checked(i)]; }
    void setValue(int i, Real value) { (*this)[checked(i)] = value; }
    Real norm2() const { return norm(); }

    /// Moves its values into a larger array, which it then keeps alive. Its size is fixed from then
    /// on.
    void moveInto(const std::shared_ptr<Real[]>& array, int start) {
        std::copy(begin(), end(), array.get() + start);
        rebind(array.get() + start, size());
        array_ = array;
    }

private:
    int checked(int i) const {
        detail::requireIndex("An element of a SiconosVector", i, size());
        return i;
    }

    std::shared_ptr<Real[]> array_;
};

/// A model may hold it while it is written to: the change takes effect at the next step. A
/// reference to an entry must not be kept for later writes, which would go unseen.
class SimpleMatrix {
public:
    SimpleMatrix(int rows, int columns, Siconos::Storage storage = Siconos::DENSE,
                 int /*entries*/ = 0);
    /// By rows.
    SimpleMatrix(std::initializer_list<std::initializer_list<Real>> rows);
    SimpleMatrix(const Matrix& matrix);
    /// A sparse copy of an AnyMatrix, such as readMatrixMarket() returns.
    template <class Any>
        requires requires(const Any& any) { any.csr(); }
    SimpleMatrix(const Any& matrix) : SimpleMatrix(matrix.rows(), matrix.cols(), Siconos::SPARSE) {
        for (const auto& entry : matrix.triplets().entries)
            (*this)(entry.row(), entry.col()) += entry.value();
    }

    int nrow() const { return rows_; }
    int ncol() const { return columns_; }
    /// 0 for the rows, 1 for the columns.
    int size(int dimension) const { return dimension == 0 ? rows_ : columns_; }

    Real getValue(int i, int j) const;
    Real operator()(int i, int j) const { return getValue(i, j); }
    Real& operator()(int i, int j);
    void setValue(int i, int j, Real value) { (*this)(i, j) = value; }
    void zero();
    void eye();
    /// Keeps the entries that still fit.
    void resize(int rows, int columns);
    SimpleMatrix& operator*=(Real factor);

    /// Calls visit(i, j, value) for each that is not zero, row by row.
    template <class Visit> void forEachEntry(Visit visit) const {
        const auto at = [&](long long place, Real value) {
            if (value != 0)
                visit(static_cast<int>(place / columns_), static_cast<int>(place % columns_),
                      value);
        };
        for (long long place = 0; const Real value : dense_) at(place++, value);
        for (const auto& [place, value] : sparse_) at(place, value);
    }
    /// Returns a number that changes whenever an entry may have.
    std::uint64_t watch() const { return edits_.watch(); }

private:
    long long placeOf(int i, int j) const;

    int rows_, columns_;
    Siconos::Storage storage_;
    std::vector<Real> dense_;
    std::map<long long, Real> sparse_;
    detail::EditCount edits_;
};

// The short way to make them: `makeVector({1, 0})`, `makeMatrix({{1, 0}, {0, 1}})`.
inline SP::SiconosVector makeVector(const SiconosVector& values) {
    return std::make_shared<SiconosVector>(values);
}
inline SP::SimpleMatrix makeMatrix(SimpleMatrix matrix) {
    return std::make_shared<SimpleMatrix>(std::move(matrix));
}
inline SP::SimpleMatrix makeMatrix(std::initializer_list<std::initializer_list<Real>> rows) {
    return std::make_shared<SimpleMatrix>(rows);
}

} // namespace carom
