#include "Nonsmooth/solvers/elastic/detail/Aggregation.h"

#include <cmath>
#include <span>

namespace carom::detail {

namespace {

/// By block: its size beside the diagonal blocks of its two nodes, or zero if that is negligible.
template <int N> std::vector<float> measureStrengths(const FloatBlocks<N, N>& A, WorkerPool& pool) {
    constexpr float Weak = 0.01F;
    std::vector<float> strengths(A.columns.size()), diagonals(A.height());
    forEachRow(pool, A.height(), [&](int i, int) {
        for (int k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            strengths[k] = Eigen::Map<const Eigen::Matrix<float, N * N, 1>>(A.block(k)).norm();
            if (A.columns[k] == i) diagonals[i] = std::exchange(strengths[k], 0.0F);
        }
    });
    forEachRow(pool, A.height(), [&](int i, int) {
        for (int k = A.starts[i]; k < A.starts[i + 1]; ++k) {
            const float strength = strengths[k] / std::sqrt(diagonals[i] * diagonals[A.columns[k]]);
            strengths[k] = strength > Weak ? strength : 0;
        }
    });
    return strengths;
}

/// A node whose neighbours are all free founds an aggregate with them. The others join that of
/// their strongest neighbour. Returns the aggregate of each node, or -1.
std::vector<int> chooseAggregates(const std::vector<int>& starts, const std::vector<int>& columns,
                                  const std::vector<float>& strengths, int& count) {
    std::vector<int> founded(starts.size() - 1, -1);
    for (int i = 0; i < std::ssize(founded); ++i) {
        bool isFree = founded[i] < 0, isJoined = false;
        for (int k = starts[i]; isFree && k < starts[i + 1]; ++k)
            if (strengths[k] > 0) isJoined = true, isFree = founded[columns[k]] < 0;
        if (!isFree || !isJoined) continue;
        for (int k = starts[i]; k < starts[i + 1]; ++k)
            if (strengths[k] > 0) founded[columns[k]] = count;
        founded[i] = count++;
    }
    std::vector<int> owners = founded;
    for (int i = 0; i < std::ssize(founded); ++i) {
        float strongest = 0;
        for (int k = starts[i]; founded[i] < 0 && k < starts[i + 1]; ++k)
            if (founded[columns[k]] >= 0 && strengths[k] > strongest)
                strongest = strengths[k], owners[i] = founded[columns[k]];
    }
    return owners;
}

/// Gram and Schmidt's method, twice over. The factor R goes to `coarse`.
void orthonormalize(std::span<std::array<Real, 6>> rows, std::array<Real, 6>* coarse) {
    const auto product = [&](int a, int b) {
        Real sum = 0;
        for (const auto& row : rows) sum += row[a] * row[b];
        return sum;
    };
    for (int c = 0; c < 6; ++c) {
        const Real before = product(c, c);
        for (int pass = 0; pass < 2 * c; ++pass) {
            const int earlier = pass % c;
            const Real share = product(earlier, c);
            coarse[earlier][c] += share;
            for (auto& row : rows) row[c] -= share * row[earlier];
        }
        const Real left = product(c, c);
        coarse[c][c] = left > 1e-18 * before ? std::sqrt(left) : 0;
        for (auto& row : rows) row[c] = coarse[c][c] > 0 ? row[c] / coarse[c][c] : 0;
    }
}

} // namespace

RigidModes listRigidModes(const DenseMatrix& nodes, int nodeCount) {
    RigidModes modes;
    modes.reserve(3 * std::size_t(nodeCount));
    for (int i = 0; i < nodeCount; ++i) {
        const auto at = [&](int axis) {
            return nodes.size() > 0 ? nodes(i, axis) - nodes(0, axis) : 0;
        };
        modes.push_back({1, 0, 0, 0, at(2), -at(1)});
        modes.push_back({0, 1, 0, -at(2), 0, at(0)});
        modes.push_back({0, 0, 1, at(1), -at(0), 0});
    }
    return modes;
}

template <int N>
FloatBlocks<N, 6> aggregate(const FloatBlocks<N, N>& A, RigidModes& modes, WorkerPool& pool) {
    int count = 0;
    const std::vector<int> owners =
        chooseAggregates(A.starts, A.columns, measureStrengths(A, pool), count);
    FloatBlocks<N, 6> tentative(A.height(), count);
    std::vector<std::vector<int>> members(count);
    for (int i = 0; i < A.height(); ++i) {
        if (owners[i] < 0) continue;
        tentative.starts[i + 1] = 1;
        members[owners[i]].push_back(i);
    }
    tentative.allocateRows();

    RigidModes coarse(6 * std::size_t(count));
    forEachRow(pool, count, [&](int owner, int) {
        RigidModes own;
        own.reserve(N * members[owner].size());
        for (const int i : members[owner]) own.insert(own.end(), &modes[N * i], &modes[N * i] + N);
        orthonormalize(own, &coarse[6 * owner]);
        for (int first = 0; const int i : members[owner]) {
            const int k = tentative.starts[i];
            tentative.columns[k] = owner;
            for (int e = 0; e < 6 * N; ++e)
                tentative.block(k)[e] = static_cast<float>(own[first + e % N][e / N]);
            first += N;
        }
    });
    modes = std::move(coarse);
    return tentative;
}

template FloatBlocks<3, 6> aggregate(const FloatBlocks<3, 3>&, RigidModes&, WorkerPool&);
template FloatBlocks<6, 6> aggregate(const FloatBlocks<6, 6>&, RigidModes&, WorkerPool&);

} // namespace carom::detail
