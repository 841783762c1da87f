#include "Nonsmooth/solvers/core/detail/AndersonMixing.h"

#include "SimTKcommon/utilities/detail/Vectorized.h"

namespace carom::detail {
namespace {

constexpr int lastUpdateColumn = 0, lastImageColumn = 1;
constexpr int updateColumn(int slot) { return 2 + 2 * slot; }
constexpr int imageColumn(int slot) { return 3 + 2 * slot; }

CAROM_INLINE Real dotOfQuads(const Real* a, const Real* b, Eigen::Index size) {
    const auto addProduct = [&](Quad& sum, Eigen::Index i) {
        Quad x, y;
        load(x, a + i);
        load(y, b + i);
        sum += x * y;
    };
    Quad even = {}, odd = {};
    for (Eigen::Index i = 0; i < size; i += 8) {
        addProduct(even, i);
        if (i + 4 < size) addProduct(odd, i + 4);
    }
    even += odd;
    return (even[0] + even[1]) + (even[2] + even[3]);
}

} // namespace

void AndersonMixing::mix(DenseVector& x, const DenseVector& image) {
    if (history_.size() == 0) history_.setZero(roundUpToQuads(int(x.size())), updateColumn(memory));
    vectorized([&] {
        record(x, image);
        const int count = std::min(steps_ - 1, memory);
        const Weights weights = leastSquares(count);
        const Eigen::Index size = x.size();
        Real* __restrict mixed = x.data();
        std::copy_n(image.data(), size, mixed);
        for (int slot = 0; slot < count; ++slot) {
            const Real* difference = &history_(0, imageColumn(slot));
            for (Eigen::Index i = 0; i < size; ++i) mixed[i] -= weights[slot] * difference[i];
        }
    });
}

void AndersonMixing::record(const DenseVector& x, const DenseVector& image) {
    const int slot = std::max(steps_ - 1, 0) % memory;
    Real* __restrict lastUpdate = &history_(0, lastUpdateColumn);
    Real* __restrict lastImage = &history_(0, lastImageColumn);
    Real* __restrict updateChange = &history_(0, updateColumn(slot));
    Real* __restrict imageChange = &history_(0, imageColumn(slot));
    const Real *before = x.data(), *after = image.data();
    for (Eigen::Index i = 0, size = x.size(); i < size; ++i) {
        updateChange[i] = (after[i] - before[i]) - lastUpdate[i];
        imageChange[i] = after[i] - lastImage[i];
        lastUpdate[i] = after[i] - before[i];
        lastImage[i] = after[i];
    }

    const Eigen::Index padded = history_.rows();
    const Real update = dotOfQuads(lastUpdate, lastUpdate, padded);
    if (steps_ == 0 || !(update <= 4 * leastUpdate_)) { // The update has doubled: forget the past.
        steps_ = 1;
        leastUpdate_ = update;
        return;
    }
    leastUpdate_ = std::min(leastUpdate_, update);
    for (int other = 0; other < std::min(steps_, memory); ++other) {
        const Real product = dotOfQuads(updateChange, &history_(0, updateColumn(other)), padded);
        gram_[slot][other] = gram_[other][slot] = product;
        projections_[other] += product;
    }
    projections_[slot] = dotOfQuads(updateChange, lastUpdate, padded);
    ++steps_;
}

AndersonMixing::Weights AndersonMixing::leastSquares(int count) const {
    // The normal equations by elimination. A difference that depends on the others is left out.
    std::array<Weights, memory> matrix = gram_;
    Weights weights = projections_, inversePivots{};
    for (int k = 0; k < count; ++k) {
        inversePivots[k] = matrix[k][k] > 1e-10 * gram_[k][k] ? 1 / matrix[k][k] : 0;
        for (int i = k + 1; i < count; ++i) {
            const Real factor = matrix[k][i] * inversePivots[k];
            for (int j = i; j < count; ++j) matrix[i][j] -= factor * matrix[k][j];
            weights[i] -= factor * weights[k];
        }
    }
    for (int k = count - 1; k >= 0; --k) {
        for (int j = k + 1; j < count; ++j) weights[k] -= matrix[k][j] * weights[j];
        weights[k] *= inversePivots[k];
    }
    return weights;
}

} // namespace carom::detail
