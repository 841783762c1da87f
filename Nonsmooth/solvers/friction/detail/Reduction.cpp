// With M = L U, W is (inv(U') H)' (inv(L) H). A contact's columns of those two factors are nonzero
// only in the supernodes between its own rows and the roots of the elimination forest. Where few
// contacts share those paths, as with rigid bodies, the product is cheap. Otherwise whole solves
// are.
#include "Nonsmooth/solvers/friction/detail/Reduction.h"

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/friction/detail/ContactAlgebra.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace carom::detail {
namespace {

template <int D> class Reduction {
public:
    Reduction(const SupernodalLu& lu, const CscMatrix& H, const std::function<bool()>& interrupted)
        : lu_(lu), tree_(lu.pattern()), H_(H), interrupted_(interrupted),
          contacts_(int(H.cols()) / D), starts_(contacts_ + 1), lastPiece_(tree_.count(), -1) {}

    std::optional<BlockSparseMatrix> run() {
        const bool byPieces = findPieces(false);
        if (!byPieces) findPieces(true);
        BlockSparseMatrix W = pattern();
        if (!(byPieces ? solveHalves() && multiplyHalves(W) : solveColumns(W))) return std::nullopt;
        return W;
    }

private:
    /// A contact's rows in one supernode. Each has D numbers of inv(L) H, and D of inv(U') H.
    struct Piece {
        int node, contact;
        int previous; // In the same supernode, or -1.
        int sharers;  // The number of pieces there, up to this one.
        int offset;
    };

    std::span<const Piece> piecesOf(int c) const {
        return {pieces_.data() + starts_[c], pieces_.data() + starts_[c + 1]};
    }
    template <class Visit> void forEachSharer(const Piece& piece, const Visit& visit) const {
        for (int p = lastPiece_[piece.node]; p >= 0; p = pieces_[p].previous) visit(pieces_[p]);
    }

    /// False if their product would cost more than whole solves. Those need only the roots.
    bool findPieces(bool onlyRoots) {
        std::vector<int> reached, lastContact(tree_.count(), -1),
            rootOf(onlyRoots ? tree_.count() : 0);
        for (int s = int(rootOf.size()) - 1; s >= 0; --s)
            rootOf[s] = tree_.nodes[s].parent < 0 ? s : rootOf[tree_.nodes[s].parent];
        std::ranges::fill(lastPiece_, -1);
        pieces_.clear();
        pieces_.reserve(H_.nonZeros());
        Real savings = 3.0 * contacts_ * Real(tree_.entries() + H_.nonZeros());
        size_ = 0;
        for (int c = 0; c < contacts_; ++c) {
            reached.clear();
            for (int k = H_.outerIndexPtr()[D * c]; k < H_.outerIndexPtr()[D * c + D]; ++k) {
                const int own = tree_.nodeOf[tree_.pivotOf[H_.innerIndexPtr()[k]]];
                for (int s = onlyRoots ? rootOf[own] : own;
                     s >= 0 && std::exchange(lastContact[s], c) != c; s = tree_.nodes[s].parent)
                    reached.push_back(s);
            }
            std::ranges::sort(reached);
            for (const int s : reached) {
                const int previous = std::exchange(lastPiece_[s], int(pieces_.size()));
                const int sharers = previous < 0 ? 1 : pieces_[previous].sharers + 1;
                pieces_.push_back({s, c, previous, sharers, int(size_)});
                size_ += 2 * D * tree_.nodes[s].width;
                savings -= 2.0 * sharers * (4 + tree_.nodes[s].width);
            }
            starts_[c + 1] = static_cast<int>(pieces_.size());
            if (!onlyRoots && (savings < 0 || size_ > MaxMatrixEntries / 4)) return false;
        }
        return true;
    }

    /// Two contacts are coupled if they share a root.
    BlockSparseMatrix pattern() const {
        const auto requireFit = [](Real blocks) {
            if (blocks * D * D > MaxMatrixEntries)
                failArgument(
                    "The local form of this problem is past the size limit of {} entries. Use "
                    "the Uzawa solver, which does not form it.",
                    MaxMatrixEntries);
        };
        for (const Piece& piece : pieces_) requireFit(Real(piece.sharers) * piece.sharers);
        std::vector<int> rowStarts(contacts_ + 1), columns, lastRow(contacts_, -1);
        for (int c = 0; c < contacts_; ++c) {
            lastRow[c] = c;
            columns.push_back(c);
            for (const Piece& piece : piecesOf(c))
                if (tree_.nodes[piece.node].parent < 0)
                    forEachSharer(piece, [&](const Piece& other) {
                        if (std::exchange(lastRow[other.contact], c) != c)
                            columns.push_back(other.contact);
                    });
            std::sort(columns.begin() + rowStarts[c], columns.end());
            requireFit(Real(columns.size()));
            rowStarts[c + 1] = static_cast<int>(columns.size());
        }
        return {D, contacts_, std::move(rowStarts), std::move(columns)};
    }

    bool solveHalves() {
        halves_.resize(size_ + 2); // The last Quad reads on.
        DenseMatrix x = DenseMatrix::Zero(4, H_.rows());
        for (int c = 0; c < contacts_; ++c) {
            if (interrupted_()) return false;
            for (const bool transposed : {false, true}) {
                for (int j = 0; j < D; ++j)
                    for (CscMatrix::InnerIterator entry(H_, D * c + j); entry; ++entry)
                        x(j, tree_.pivotOf[entry.index()]) = entry.value();
                for (const Piece& piece : piecesOf(c)) {
                    lu_.eliminateFour(piece.node, transposed, x.data());
                    const auto& node = tree_.nodes[piece.node];
                    Real* half = &halves_[piece.offset + (transposed ? D : 0)];
                    for (int i = 0; i < node.width; ++i)
                        for (int j = 0; j < D; ++j)
                            half[2 * D * i + j] = std::exchange(x(j, node.first + i), 0);
                }
            }
        }
        return true;
    }

    /// Rows are taken several at a time, so that a large product streams its factor less often.
    bool multiplyHalves(BlockSparseMatrix& W) const {
        const int batch = size_ > 20'000 ? 16 : 1;
        std::vector<Real*> blockOf(std::size_t(batch) * contacts_);
        std::vector<Piece> lefts;
        for (int first = 0; first < contacts_; first += batch) {
            const int end = std::min(first + batch, contacts_);
            for (int c = first; c < end; ++c) {
                if (interrupted_()) return false;
                for (int b = W.rowStarts()[c]; b < W.rowStarts()[c + 1]; ++b)
                    blockOf[W.columns()[b] * batch + c - first] = W.values() + b * D * D;
            }
            lefts.assign(pieces_.begin() + starts_[first], pieces_.begin() + starts_[end]);
            std::ranges::sort(lefts, {}, &Piece::node);
            for (auto from = lefts.begin(), to = from; from != lefts.end(); from = to) {
                while (to != lefts.end() && to->node == from->node) ++to;
                vectorized([&] {
                    forEachSharer(*from, [&](const Piece& right) {
                        for (auto left = from; left != to; ++left)
                            addProduct(*left, right,
                                       blockOf[right.contact * batch + left->contact - first]);
                    });
                });
            }
        }
        return true;
    }

    void addProduct(const Piece& left, const Piece& right, Real* block) const {
        const Real *a = &halves_[left.offset + D], *b = &halves_[right.offset];
        Quad sums[D] = {}, column;
        for (int i = tree_.nodes[left.node].width; i > 0; --i, a += 2 * D, b += 2 * D) {
            load(column, a);
            CAROM_FOR_UNROLLED(j, D) sums[j] += column * b[j];
        }
        CAROM_FOR_UNROLLED(k, D * D) block[k] += sums[k / D][k % D];
    }

    bool solveColumns(BlockSparseMatrix& W) const {
        // The pattern is symmetric, so the blocks of each row are met in their order.
        std::vector<int> next(W.rowStarts().begin(), W.rowStarts().end());
        for (int c = 0; c < contacts_; ++c) {
            if (interrupted_()) return false;
            for (int j = 0; j < D; ++j) {
                DenseVector v = H_.col(D * c + j);
                lu_.solve(v);
                for (int b = W.rowStarts()[c]; b < W.rowStarts()[c + 1]; ++b) {
                    const int row = W.columns()[b];
                    for (int i = 0; i < D; ++i)
                        W.values()[(next[row] * D + j) * D + i] = H_.col(D * row + i).dot(v);
                    if (j == D - 1) ++next[row];
                }
            }
        }
        return true;
    }

    const SupernodalLu& lu_;
    const SupernodalPattern& tree_;
    const CscMatrix& H_;
    const std::function<bool()>& interrupted_;
    int contacts_;
    std::vector<int> starts_, lastPiece_;
    std::vector<Piece> pieces_;
    long long size_ = 0;
    std::vector<Real> halves_;
};

} // namespace

std::optional<BlockSparseMatrix> formW(const SupernodalLu& lu, const CscMatrix& H, int dimension,
                                       const std::function<bool()>& interrupted) {
    return withDimension(dimension,
                         [&]<int D>() { return Reduction<D>(lu, H, interrupted).run(); });
}

} // namespace carom::detail
