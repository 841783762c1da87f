#include "Nonsmooth/solvers/core/detail/AndersonMixing.h"

#include "SimTKcommon/utilities/detail/Vectorized.h"

namespace carom::detail {
namespace {

constexpr int lastUpdateColumn = 0, lastImageColumn = 1;
constexpr int updateColumn(int slot) { return 2 + 2 * slot; }
constexpr int imageColumn(int slot) { return 3 + 2 * slot; }

using detail::load;
using detail::store;
CAROM_INLINE void load(Real& number, const Real* source) { number = *source; }
CAROM_INLINE void store(Real* target, Real number) { *target = number; }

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

/// Calls step<Quad>(i) for whole Quads, and then step<Real>(i) for the rest.
template <class Step> CAROM_INLINE void forQuadsAndRest(Eigen::Index size, const Step& step) {
    Eigen::Index i = 0;
    for (; i + 4 <= size; i += 4) step.template operator()<Quad>(i);
    for (; i < size; ++i) step.template operator()<Real>(i);
}

} // namespace

void AndersonMixing::mix(DenseVector& x, const DenseVector& image) {
    if (history_.size() == 0) history_.setZero(roundUpToQuads(int(x.size())), updateColumn(memory));
    vectorized([&] {
        record(x, image);
        const int count = std::min(steps_ - 1, memory);
        const Weights weights = leastSquares(count);
        const Real *const after = image.data(), *const differences = &history_(0, imageColumn(0));
        const Eigen::Index stride = &history_(0, imageColumn(1)) - differences;
        Real* const mixed = x.data();
        forQuadsAndRest(x.size(), [&]<class Numbers>(Eigen::Index i) {
            Numbers sum, difference;
            load(sum, after + i);
            for (int slot = 0; slot < count; ++slot) {
                load(difference, differences + slot * stride + i);
                sum -= weights[slot] * difference;
            }
            store(mixed + i, sum);
        });
    });
}

void AndersonMixing::record(const DenseVector& x, const DenseVector& image) {
    const int slot = std::max(steps_ - 1, 0) % memory;
    Real* const lastUpdate = &history_(0, lastUpdateColumn);
    Real* const lastImage = &history_(0, lastImageColumn);
    Real* const updateChange = &history_(0, updateColumn(slot));
    Real* const imageChange = &history_(0, imageColumn(slot));
    const Real *before = x.data(), *after = image.data();
    forQuadsAndRest(x.size(), [=]<class Numbers>(Eigen::Index i) {
        Numbers from, to, oldUpdate, oldImage;
        load(from, before + i);
        load(to, after + i);
        load(oldUpdate, lastUpdate + i);
        load(oldImage, lastImage + i);
        store(updateChange + i, (to - from) - oldUpdate);
        store(imageChange + i, to - oldImage);
        store(lastUpdate + i, to - from);
        store(lastImage + i, to);
    });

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
