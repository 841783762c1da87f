#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/factorization/detail/ChosenFactorization.h"

#include <klu.h>

#include <new>

namespace carom {
namespace {

// KLU declares its inputs without const, but only reads them.
template <class T> T* kluInput(const T* data) { return const_cast<T*>(data); }

class Klu final : public SparseFactorization {
public:
    Klu() {
        klu_defaults(&common_);
        common_.tol =
            0.1; // Its default of 0.001 suits circuits, not Newton matrices near singular.
    }
    Klu(const Klu&) = delete;
    Klu& operator=(const Klu&) = delete;
    ~Klu() override { release(); }

    void analyze(const CscMatrix& matrix) override {
        if (matrix.rows() != matrix.cols() || !matrix.isCompressed())
            detail::failArgument("KLU cannot factor this {} by {} matrix. Give a square one, after "
                                 "makeCompressed().",
                                 matrix.rows(), matrix.cols());
        release();
        order_ = static_cast<int>(matrix.rows());
        entries_ = matrix.nonZeros();
        if (entries_ == 0) return;
        symbolic_ = klu_analyze(order_, kluInput(matrix.outerIndexPtr()),
                                kluInput(matrix.innerIndexPtr()), &common_);
        requireSoundStatus();
    }

    bool factor(const CscMatrix& matrix) override {
        if (matrix.rows() != order_ || matrix.nonZeros() != entries_ || !matrix.isCompressed())
            detail::failArgument(
                "The matrix has not the pattern that KLU expects. Call analyze().");
        klu_free_numeric(&numeric_, &common_);
        if (!symbolic_) return order_ == 0;
        numeric_ = klu_factor(kluInput(matrix.outerIndexPtr()), kluInput(matrix.innerIndexPtr()),
                              kluInput(matrix.valuePtr()), symbolic_, &common_);
        requireSoundStatus();
        return numeric_ != nullptr;
    }

    void solve(DenseVector& x) override {
        detail::requireLength("The right side", x.size(), order_);
        if (order_ > 0 && !klu_solve(symbolic_, numeric_, order_, 1, x.data(), &common_))
            detail::fail("KLU has no factors. Call solve() only after factor() has returned true.");
    }

private:
    void release() {
        klu_free_numeric(&numeric_, &common_);
        klu_free_symbolic(&symbolic_, &common_);
    }
    void requireSoundStatus() const {
        if (common_.status == KLU_OUT_OF_MEMORY || common_.status == KLU_TOO_LARGE)
            throw std::bad_alloc();
        if (common_.status == KLU_INVALID)
            detail::failArgument("KLU finds an index of the matrix repeated or out of range. Build "
                                 "it with setFromTriplets().");
    }

    klu_common common_{};
    klu_symbolic* symbolic_ = nullptr;
    klu_numeric* numeric_ = nullptr;
    int order_ = -1;
    Eigen::Index entries_ = 0;
};

} // namespace

std::unique_ptr<SparseFactorization> makeKlu() { return std::make_unique<Klu>(); }

std::unique_ptr<SparseFactorization> detail::chosenFactorization(const SolveOptions& options) {
    auto factorization = options.factorization ? options.factorization() : makeKlu();
    if (!factorization)
        failArgument("SolveOptions::factorization returned null. Return a SparseFactorization.");
    return factorization;
}

} // namespace carom
