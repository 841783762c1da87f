#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

namespace carom::detail {

inline void sortWithoutRepeats(std::vector<int>& indices) {
    std::ranges::sort(indices);
    indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
}

/// Splits the indices below a count into sets, each led by its lowest.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count = 0) { reset(count); }

    /// Leaves each index in a set of its own.
    void reset(std::size_t count) {
        leaders_.resize(count);
        std::iota(leaders_.begin(), leaders_.end(), 0);
    }
    int leaderOf(int index) {
        while (leaders_[index] != index) index = leaders_[index] = leaders_[leaders_[index]];
        return index;
    }
    void join(int one, int other) {
        const int first = leaderOf(one), second = leaderOf(other);
        leaders_[std::max(first, second)] = std::min(first, second);
    }

private:
    std::vector<int> leaders_;
};

} // namespace carom::detail
