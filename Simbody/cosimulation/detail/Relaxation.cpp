// Aitken's factor is that of Kuettler and Wall (Comput. Mech. 43, 2008). The quasi-Newton method is
// that of Degroote, Bathe and Vierendeels (Comput. Struct. 87, 2009).
#include "Simbody/cosimulation/detail/Relaxation.h"

namespace carom::detail {

Vector Relaxation::improve(const Vector& guess, const Vector& mismatch) {
    const int known = static_cast<int>(guesses_.size());
    Vector next;
    if (isQuasiNewton_ && known > 0) {
        // The newest, and no more than can be independent. Each is scaled to unit length.
        const int count = std::min(known, guess.size());
        Matrix ofMismatch(guess.size(), count), ofGuess(guess.size(), count);
        for (int k = 0; k < count; ++k) {
            const Vector change = mismatches_[known - 1 - k] - mismatch;
            const Real length = std::max(change.norm(), TinyReal * mismatch.norm());
            ofMismatch(k) = change / length;
            ofGuess(k) = (guesses_[known - 1 - k] - guess) / length;
        }
        Vector weights;
        FactorQTZ(ofMismatch, 1e-10).solve(-mismatch, weights);
        // What the model cannot explain is relaxed.
        next = guess + ofGuess * weights + factor_ * (mismatch + ofMismatch * weights);
    } else {
        if (known > 0)
            if (const Vector change = mismatch - mismatches_.back(); change.normSqr() > 0)
                factor_ *= -(~mismatches_.back() * change) / change.normSqr();
        next = guess + factor_ * mismatch;
    }
    guesses_.push_back(guess);
    mismatches_.push_back(mismatch);
    return next;
}

} // namespace carom::detail
