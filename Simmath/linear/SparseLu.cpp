#include "Simmath/linear/SparseLu.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simmath/linear/detail/StreamedFactors.h"

#include <klu.h>

#include <algorithm>
#include <numeric>

namespace carom {

class SparseLu::Phases {
public:
    Phases() {
        klu_defaults(&common_);
        common_.tol = 0.01; // Its default of 0.001 leaves too little room for the values to move.
    }
    Phases(const Phases&) = delete;
    Phases& operator=(const Phases&) = delete;
    ~Phases() { release(); }

    int order() const { return order_; }
    bool isFactored() const { return numeric_ != nullptr; }
    void dropFactors() { klu_free_numeric(&numeric_, &common_); }

    bool hasPattern(int order, std::span<const SparseEntry> entries) const {
        return order == order_ &&
               std::ranges::equal(entries, places_, [](const SparseEntry& entry, const Place& at) {
                   return entry.row == at.row && entry.column == at.column;
               });
    }

    void analyze(int order, std::span<const SparseEntry> entries) {
        release();
        order_ = -1;
        places_.clear();
        for (const auto& [row, column, value] : entries) {
            if (std::min(row, column) < 0 || std::max(row, column) >= order)
                detail::failArgument("SparseLu was given an entry at ({}, {}) in a matrix of order "
                                     "{}. Count from 0.",
                                     row, column, order);
            places_.push_back({row, column});
        }
        compress(order);
        if (!rows_.empty()) symbolic_ = klu_analyze(order, starts_.data(), rows_.data(), &common_);
        requireMemory();
        order_ = order;
    }

    /// Returns false if a value is not finite.
    bool load(std::span<const SparseEntry> entries) {
        solutionCount_ = 0;
        values_.assign(rows_.size(), 0);
        for (std::size_t k = 0; k < entries.size(); ++k)
            values_[places_[k].slot] += entries[k].value;
        return std::ranges::all_of(values_, [](Real value) { return isFinite(value); });
    }

    bool factor() {
        dropFactors();
        if (!symbolic_) return false;
        numeric_ = klu_factor(starts_.data(), rows_.data(), values_.data(), symbolic_, &common_);
        requireMemory();
        if (numeric_) stabilityWhenPivoted_ = measureStability();
        return isFactored();
    }

    /// Returns false if the old pivots no longer serve.
    bool refactor() {
        constexpr Real MostLoss = 1e-3;
        return klu_refactor(starts_.data(), rows_.data(), values_.data(), symbolic_, numeric_,
                            &common_) != 0 &&
               common_.status == KLU_OK && klu_rcond(symbolic_, numeric_, &common_) != 0 &&
               common_.rcond > 0 && measureStability() >= MostLoss * stabilityWhenPivoted_;
    }

    void solve(Real* b) {
        constexpr int SolutionsThatRepayCopy = 4;
        if (solutionCount_ == SolutionsThatRepayCopy)
            streamed_.read(*symbolic_, *numeric_, common_);
        if (++solutionCount_ > SolutionsThatRepayCopy) return streamed_.solve(b);
        if (klu_solve(symbolic_, numeric_, order_, 1, b, &common_) == 0)
            detail::fail("KLU failed to solve, with the status {}. Factor the matrix again.",
                         common_.status);
    }

private:
    struct Place {
        int row;
        int column;
        int slot = -1; // In rows_ and values_.
    };

    /// Lays the places out by columns.
    void compress(int order) {
        std::vector<Place*> sorted;
        sorted.reserve(places_.size());
        for (Place& place : places_) sorted.push_back(&place);
        std::ranges::sort(sorted, {},
                          [](const Place* at) { return std::pair(at->column, at->row); });
        starts_.assign(order + 1, 0);
        rows_.clear();
        for (Place* const place : sorted) {
            int& count = starts_[place->column + 1];
            if (count == 0 || rows_.back() != place->row) {
                rows_.push_back(place->row);
                ++count;
            }
            place->slot = static_cast<int>(rows_.size()) - 1;
        }
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    }

    /// The reciprocal of the growth of the entries in the elimination.
    Real measureStability() {
        return klu_rgrowth(starts_.data(), rows_.data(), values_.data(), symbolic_, numeric_,
                           &common_) != 0
                   ? common_.rgrowth
                   : 0;
    }
    void release() {
        dropFactors();
        klu_free_symbolic(&symbolic_, &common_);
    }
    void requireMemory() const {
        if (common_.status == KLU_OUT_OF_MEMORY || common_.status == KLU_TOO_LARGE)
            throw std::bad_alloc();
    }

    int order_ = -1;
    std::vector<Place> places_;
    std::vector<int> starts_;
    std::vector<int> rows_;
    std::vector<Real> values_;
    Real stabilityWhenPivoted_ = 1;
    klu_common common_{};
    klu_symbolic* symbolic_ = nullptr;
    klu_numeric* numeric_ = nullptr;
    long long solutionCount_ = 0; // With these values.
    detail::StreamedFactors streamed_;
};

SparseLu::SparseLu(SparseLuStatistics* lent)
    : phases_(std::make_unique<Phases>()), statistics_(lent ? lent : &ownStatistics_) {}

SparseLu::~SparseLu() = default;

bool SparseLu::factor(int order, std::span<const SparseEntry> entries) {
    if (order < 0) detail::failNegativeSize("SparseLu::factor", order);
    if (!phases_->hasPattern(order, entries)) {
        phases_->analyze(order, entries);
        ++statistics_->analyses;
    }
    if (order == 0) return true;
    if (!phases_->load(entries)) {
        phases_->dropFactors();
        return false;
    }
    if (phases_->isFactored()) {
        ++statistics_->refactorizations;
        if (phases_->refactor()) return true;
    }
    ++statistics_->factorizations;
    return phases_->factor();
}

void SparseLu::solve(Vector& b) {
    if (phases_->order() != 0 && !phases_->isFactored())
        detail::fail(
            "SparseLu has no factors. Call solve() only after factor() has returned true.");
    detail::requireSize("The right side given to SparseLu", b.size(), phases_->order());
    ++statistics_->solutions;
    if (b.size() == 0) return;
    if (b.hasContiguousData()) return phases_->solve(b.data());
    Vector packed(b.size());
    packed = b;
    phases_->solve(packed.data());
    b = packed;
}

} // namespace carom
