// The storage and element-wise behaviour that vectors and matrices of run-time size share.
#pragma once

#include "SimTKcommon/checkpoints/Archive.h"
#include "SimTKcommon/values/detail/Element.h"

#include <cstddef>
#include <functional>
#include <memory>

namespace carom::detail {

/// Where the elements of a matrix lie: (i, j) is at data[i * rowStep + j * columnStep].
template <class Elt> struct Window {
    Elt* data = nullptr;
    int nrow = 0;
    int ncol = 0;
    std::ptrdiff_t rowStep = 1;
    std::ptrdiff_t columnStep = 0;

    CAROM_INLINE Elt& operator()(int i, int j) const { return data[i * rowStep + j * columnStep]; }
    bool isContiguous() const {
        return (rowStep == 1 || nrow <= 1) && (ncol <= 1 || columnStep == nrow);
    }
};

[[noreturn, gnu::cold]] void failShape(const char* where, int nrow, int ncol, int otherRows,
                                       int otherColumns);
[[noreturn, gnu::cold]] void failResizeWindow(int nrow, int ncol, int newRows, int newColumns);
[[noreturn, gnu::cold]] void failStrided();

} // namespace carom::detail

namespace SimTK::inline carom_abi {

/// Owns its elements, stored by columns, or is a window of fixed size on other memory.
/// Assigning between equal sizes allocates nothing, unless the two overlap.
template <class Elt> class MatrixBase {
public:
    using Window = carom::detail::Window<Elt>;

    int nrow() const { return at_.nrow; }
    int ncol() const { return at_.ncol; }
    std::ptrdiff_t nelt() const { return std::ptrdiff_t(nrow()) * ncol(); }
    bool isResizeable() const { return !isWindow_; }
    bool hasContiguousData() const { return at_.isContiguous(); }
    /// The first element. The rest follow it, column by column, if hasContiguousData().
    const Elt* data() const { return at_.data; }
    Elt* data() { return at_.data; }
    const Window& window() const { return at_; }
    const Elt* getContiguousScalarData() const { return contiguousData(); }
    Elt* updContiguousScalarData() { return contiguousData(); }
    std::ptrdiff_t getContiguousScalarDataLength() const { return nelt(); }

    CAROM_INLINE const Elt& getElt(int i, int j) const { return checked(i, j); }
    CAROM_INLINE Elt& updElt(int i, int j) { return checked(i, j); }

    void setTo(const Elt& value) {
        forEach([value](Elt& x) { x = value; });
    }
    void setToZero() { setTo(Elt(0)); }
    void setToNaN() { setTo(carom::detail::notANumber<Elt>()); }
    void negateInPlace() { scale(-1); }

    Real normSqr() const {
        Real total = 0;
        forEach([&](const Elt& x) { total += carom::detail::squaredNorm(x); });
        return total;
    }
    Real norm() const { return std::sqrt(normSqr()); }
    Real normRMS() const {
        const Real count = Real(nelt()) * (Real(sizeof(Elt)) / sizeof(Real));
        return count == 0 ? 0 : std::sqrt(normSqr() / count);
    }
    bool isFinite() const {
        int others = 0; // Counting has no branch, and so vectorizes.
        forEach([&](const Elt& x) { others += carom::detail::allFinite(x) ? 0 : 1; });
        return others == 0;
    }

    /// Calls visit(element) for each element, column by column.
    template <class Visit> void forEach(Visit visit) {
        visitPairs(at_, [&](Elt& x, const Elt&) { visit(x); });
    }
    template <class Visit> void forEach(Visit visit) const {
        visitPairs(at_, [&](const Elt& x, const Elt&) { visit(x); });
    }

    /// Calls update(mine, theirs) for each pair of elements, as if `other` had been copied first.
    template <class Update>
    void combine(const char* where, const MatrixBase& other, Update update) {
        if (nrow() != other.nrow() || ncol() != other.ncol()) [[unlikely]]
            carom::detail::failShape(where, nrow(), ncol(), other.nrow(), other.ncol());
        if (overlaps(other)) [[unlikely]]
            return combineWithCopy(other, update);
        visitPairs(other.at_, update);
    }

    void transfer(carom::Archive& archive) {
        int rows = nrow(), columns = ncol();
        archive(rows, columns);
        const std::size_t count = archive.count(nelt());
        archive.require(rows >= 0 && columns >= 0 && std::size_t(rows) * columns == count);
        reshape(rows, columns);
        forEach([&](Elt& x) { archive(x); });
    }

    MatrixBase& operator=(const MatrixBase&) = delete;
    ~MatrixBase() = default;

protected:
    MatrixBase(int rows, int columns) { reshape(rows, columns); }
    explicit MatrixBase(const Window& window) : at_(window), isWindow_(true) {}
    MatrixBase(const MatrixBase& other) : MatrixBase(other.nrow(), other.ncol()) {
        visitPairs(other.at_, [](Elt& x, const Elt& y) { x = y; });
    }

    void assign(const MatrixBase& other) {
        if (nrow() == other.nrow() && ncol() == other.ncol()) [[likely]]
            combine("Assignment", other, [](Elt& x, const Elt& y) { x = y; });
        else assignResizing(other);
    }

    /// Takes the other's memory if both own theirs, and copies otherwise.
    void moveAssign(MatrixBase& other) {
        if (isWindow_ || other.isWindow_) assign(other);
        else swapStorage(other);
    }
    void swapStorage(MatrixBase& other) noexcept {
        std::swap(at_, other.at_);
        std::swap(storage_, other.storage_);
        std::swap(capacity_, other.capacity_);
    }

    /// Leaves the elements unspecified. The memory is kept if it is large enough.
    void reshape(int rows, int columns) {
        if (rows != nrow() || columns != ncol()) changeShape(rows, columns);
    }
    void changeShape(int rows, int columns) {
        if (rows < 0 || columns < 0)
            carom::detail::failNegativeSize("resize", rows < 0 ? rows : columns);
        if (isWindow_) carom::detail::failResizeWindow(nrow(), ncol(), rows, columns);
        const std::size_t count = std::size_t(rows) * std::size_t(columns);
        if (count > capacity_) {
            storage_ = std::shared_ptr<Elt[]>(new Elt[count]());
            capacity_ = count;
        }
        at_ = {storage_.get(), rows, columns, 1, rows};
    }

    void reshapeKeeping(int rows, int columns) {
        if (rows == nrow() && columns == ncol()) return;
        if (isWindow_) carom::detail::failResizeWindow(nrow(), ncol(), rows, columns);
        MatrixBase larger(rows, columns);
        for (int j = 0; j < columns && j < ncol(); ++j)
            for (int i = 0; i < rows && i < nrow(); ++i) larger.updElt(i, j) = getElt(i, j);
        swapStorage(larger);
    }

    void add(const MatrixBase& other) {
        combine("Sum", other, [](Elt& x, const Elt& y) { x += y; });
    }
    void subtract(const MatrixBase& other) {
        combine("Difference", other, [](Elt& x, const Elt& y) { x -= y; });
    }
    void scale(Real factor) {
        forEach([factor](Elt& x) { x *= factor; });
    }
    void divide(Real divisor) {
        forEach([divisor](Elt& x) { x /= divisor; });
    }

    Window blockWindow(int i, int j, int rows, int columns) const {
        carom::detail::requireRange("The rows of a view", i, rows, nrow());
        carom::detail::requireRange("The columns of a view", j, columns, ncol());
        Elt* const first = rows > 0 && columns > 0 ? &checked(i, j) : nullptr;
        return {first, rows, columns, at_.rowStep, at_.columnStep};
    }

    auto transposedWindow() const {
        using Flipped = carom::detail::Transposed<Elt>;
        static_assert(carom::detail::Number<Elt> || !std::is_same_v<Flipped, Elt>,
                      "A view cannot transpose elements that are themselves square matrices");
        return carom::detail::Window<Flipped>{reinterpret_cast<Flipped*>(at_.data), ncol(), nrow(),
                                              at_.columnStep, at_.rowStep};
    }

    /// A view that keeps this matrix's memory alive, so that a view of a temporary is safe.
    template <class View, class ViewElt>
    View viewOf(const carom::detail::Window<ViewElt>& w) const {
        View view(w);
        view.storage_ = std::shared_ptr<ViewElt[]>(storage_, w.data);
        return view;
    }

    void shareStorageWith(const MatrixBase& other) { storage_ = other.storage_; }
    void pointAt(const Window& window) {
        at_ = window;
        isWindow_ = true;
    }

private:
    template <class> friend class MatrixBase;

    Elt* contiguousData() const
        requires carom::detail::Number<Elt>
    {
        if (!hasContiguousData()) carom::detail::failStrided();
        return at_.data;
    }

    CAROM_INLINE Elt& checked(int i, int j) const {
        carom::detail::checkElementIndex(i, nrow());
        carom::detail::checkElementIndex(j, ncol());
        return at_(i, j);
    }

    template <class Visit> void visitPairs(const Window& other, Visit visit) const {
        if (!at_.isContiguous() || !other.isContiguous()) [[unlikely]]
            return visitStridedPairs(other, visit);
        Elt* const mine = at_.data;
        const Elt* const theirs = other.data;
        for (std::ptrdiff_t i = 0, count = nelt(); i < count; ++i) visit(mine[i], theirs[i]);
    }
    template <class Visit>
    [[gnu::noinline]] void visitStridedPairs(const Window& other, Visit& visit) const {
        for (int j = 0; j < ncol(); ++j)
            for (int i = 0; i < nrow(); ++i) visit(at_(i, j), other(i, j));
    }

    template <class Update>
    [[gnu::noinline]] void combineWithCopy(const MatrixBase& other, Update& update) {
        visitStridedPairs(MatrixBase(other).at_, update);
    }

    /// For matrices of one shape: could writing an element of this one change a later one of that?
    bool overlaps(const MatrixBase& other) const {
        if (nelt() <= 1) return false;
        const Window& theirs = other.at_;
        if (at_.data == theirs.data)
            return (nrow() > 1 && at_.rowStep != theirs.rowStep) ||
                   (ncol() > 1 && at_.columnStep != theirs.columnStep);
        const std::less_equal<const Elt*> notAfter;
        return notAfter(at_.data, &other.checked(nrow() - 1, ncol() - 1)) &&
               notAfter(theirs.data, &checked(nrow() - 1, ncol() - 1));
    }

    [[gnu::noinline]] void assignResizing(const MatrixBase& other) {
        if (isWindow_) carom::detail::failResizeWindow(nrow(), ncol(), other.nrow(), other.ncol());
        if (other.isWindow_) { // It may be a view of this very matrix.
            MatrixBase copy(other);
            return swapStorage(copy);
        }
        reshape(other.nrow(), other.ncol());
        visitPairs(other.at_, [](Elt& x, const Elt& y) { x = y; });
    }

    Window at_;
    std::shared_ptr<Elt[]> storage_;
    std::size_t capacity_ = 0;
    bool isWindow_ = false;
};

} // namespace SimTK::inline carom_abi
