// The reduction of a global problem to its W.
#pragma once

#include "Nonsmooth/solvers/core/detail/InputChecks.h"
#include "Nonsmooth/solvers/factorization/detail/SupernodalLu.h"
#include "Nonsmooth/solvers/friction/detail/ContactAlgebra.h"

#include <algorithm>
#include <utility>

namespace carom::detail {

/// With M = L U, W is (inv(U') H)' (inv(L) H). A contact's columns of those two factors are nonzero
/// only in the supernodes between its own rows and the root, and are stored in one piece for each.
template <int D> class HalfSolvedJacobian {
public:
    HalfSolvedJacobian(const SupernodalLu& lu, const CscMatrix& H)
        : tree_(lu.pattern()), contacts_(int(H.cols()) / D), starts_(contacts_ + 1),
          lastPiece_(tree_.count(), -1) {
        findPieces(H);
        DenseVector x = DenseVector::Zero(H.rows());
        for (int c = 0; c < contacts_; ++c)
            for (int column = 0; column < 2 * D; ++column) {
                for (CscMatrix::InnerIterator entry(H, D * c + column % D); entry; ++entry)
                    x[tree_.pivotOf[entry.index()]] = entry.value();
                for (const Piece& piece : piecesOf(c)) {
                    lu.eliminate(piece.node, column >= D, x.data());
                    const auto& node = tree_.nodes[piece.node];
                    for (int i = 0; i < node.width; ++i)
                        values_[piece.offset + 2 * D * i + column] =
                            std::exchange(x[node.first + i], 0);
                }
            }
    }

    BlockSparseMatrix product() const {
        BlockSparseMatrix W = productPattern();
        std::vector<Real*> blockOf(contacts_);
        for (int c = 0; c < contacts_; ++c) {
            for (int b = W.rowStarts()[c]; b < W.rowStarts()[c + 1]; ++b)
                blockOf[W.columns()[b]] = W.values() + b * D * D;
            forEachOverlap(c, [&](const Piece& left, const Piece& right) {
                Eigen::Map<LocalMatrix<D>> block(blockOf[right.contact]);
                for (int i = 0; i < tree_.nodes[left.node].width; ++i)
                    block.noalias() += Local<D>(&values_[left.offset + 2 * D * i + D]) *
                                       Local<D>(&values_[right.offset + 2 * D * i]).transpose();
            });
        }
        return W;
    }

private:
    struct Piece {
        int node, contact;
        int previous; // In the same supernode, or -1.
        int offset;   // Of its rows, each with D numbers of inv(L) H and D of inv(U') H.
    };

    std::span<const Piece> piecesOf(int c) const {
        return {pieces_.data() + starts_[c], pieces_.data() + starts_[c + 1]};
    }

    void findPieces(const CscMatrix& H) {
        long long size = 0;
        std::vector<int> reached, lastContact(tree_.count(), -1);
        pieces_.reserve(H.nonZeros());
        for (int c = 0; c < contacts_; ++c) {
            reached.clear();
            for (int k = H.outerIndexPtr()[D * c]; k < H.outerIndexPtr()[D * c + D]; ++k)
                for (int s = tree_.nodeOf[tree_.pivotOf[H.innerIndexPtr()[k]]];
                     s >= 0 && std::exchange(lastContact[s], c) != c; s = tree_.nodes[s].parent)
                    reached.push_back(s);
            std::ranges::sort(reached);
            for (const int s : reached) {
                pieces_.push_back(
                    {s, c, std::exchange(lastPiece_[s], int(pieces_.size())), int(size)});
                size += 2 * D * tree_.nodes[s].width;
            }
            requireFit(size);
            starts_[c + 1] = static_cast<int>(pieces_.size());
        }
        values_.resize(size);
    }

    template <class Visit> void forEachOverlap(int c, const Visit& visit) const {
        for (const Piece& piece : piecesOf(c))
            for (int other = lastPiece_[piece.node]; other >= 0; other = pieces_[other].previous)
                visit(piece, pieces_[other]);
    }

    BlockSparseMatrix productPattern() const {
        std::vector<int> rowStarts(contacts_ + 1), columns, lastRow(contacts_, -1);
        for (int c = 0; c < contacts_; ++c) {
            const auto add = [&](int other) {
                if (std::exchange(lastRow[other], c) != c) columns.push_back(other);
            };
            add(c);
            for (const Piece& piece :
                 piecesOf(c)) // Contacts that overlap anywhere do so at a root.
                if (tree_.nodes[piece.node].parent < 0)
                    for (int p = lastPiece_[piece.node]; p >= 0; p = pieces_[p].previous)
                        add(pieces_[p].contact);
            std::sort(columns.begin() + rowStarts[c], columns.end());
            requireFit(std::ssize(columns) * D * D);
            rowStarts[c + 1] = static_cast<int>(columns.size());
        }
        return {D, contacts_, std::move(rowStarts), std::move(columns)};
    }

    static void requireFit(long long entries) {
        if (entries > maxMatrixEntries)
            failArgument("The local form of this problem is past the size limit of {} entries. Use "
                         "the Uzawa solver, which does not form it.",
                         maxMatrixEntries);
    }

    const SupernodalPattern& tree_;
    int contacts_;
    std::vector<int> starts_, lastPiece_;
    std::vector<Piece> pieces_;
    std::vector<Real> values_;
};

} // namespace carom::detail
