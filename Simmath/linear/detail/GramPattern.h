// The sparsity of a matrix C, and that of the triangular factor of C W ~C for any diagonal W.
//
// The rows of C come in groups and its columns in bundles, and the block in which a group meets a
// bundle is either full or zero. Both C and the factor are stored as dense panels, by columns.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <cstddef>
#include <span>
#include <vector>

namespace carom::detail {

class GramPattern {
public:
    struct Bundle {
        int firstColumn = 0;
        int width = 0;
        std::vector<int> groups; ///< Those that it meets, each once.
        /// False promises that its weights will always be zero.
        bool hasWeight = true;
        /// Another bundle with weight meets all its groups. Saying so shortens the analysis.
        bool isCovered = false;
    };

    /// Some columns, with the rows in which they are not zero, in the order of elimination. A panel
    /// of the factor is a supernode: its first rows are those of its own columns.
    struct Panel {
        std::ptrdiff_t values = 0; ///< Where its entries start.
        int rows = 0;              ///< Where its rows start in rows().
        int height = 0;
        int width = 0;
        int firstColumn = 0; ///< Of C.
        int firstScatter = 0;
        int endScatter = 0;
    };

    /// Says where a panel's product with its own transpose goes, for the columns of that product
    /// that lie in one supernode.
    struct Scatter {
        std::ptrdiff_t values; ///< Of the supernode.
        int height;            ///< Likewise.
        int first;             ///< The columns, as positions among the panel's rows.
        int end;
        int places; ///< The panel's rows from `first` on lie there in the supernode; see places().
    };

    GramPattern() = default;
    /// Each group lists its rows. Together they are 0, 1, 2 and so on, in any order.
    GramPattern(const std::vector<std::vector<int>>& groups, const std::vector<Bundle>& bundles);

    int rowCount() const { return rowCount_; }
    std::ptrdiff_t matrixSize() const { return matrixSize_; }
    std::ptrdiff_t factorSize() const { return factorSize_; }
    const std::vector<Panel>& bundles() const { return bundles_; }
    const std::vector<Panel>& supernodes() const { return supernodes_; }
    const std::vector<int>& rows() const { return rows_; }
    const int* places(const Scatter& scatter) const { return places_.data() + scatter.places; }
    std::span<const Scatter> scatters(const Panel& panel) const {
        return {scatters_.data() + panel.firstScatter, scatters_.data() + panel.endScatter};
    }
    /// Where a row's entry in a bundle's first column is stored.
    std::ptrdiff_t locate(int bundle, int row) const;

    /// y += C x.
    void addProduct(const Real* C, const Real* x, Real* y) const;
    /// x += ~C y.
    void addTransposedProduct(const Real* C, const Real* y, Real* x) const;

private:
    Panel addPanel(const std::vector<std::vector<int>>& groups, const std::vector<int>& members);
    void addScatters(Panel& panel, int firstRow, const std::vector<int>& supernodeOfRow);
    int placeOf(const Panel& panel, int row) const;

    int rowCount_ = 0;
    std::ptrdiff_t matrixSize_ = 0;
    std::ptrdiff_t factorSize_ = 0;
    std::vector<int> turnOfRow_; // When each is eliminated.
    std::vector<Panel> bundles_;
    std::vector<Panel> supernodes_;
    std::vector<int> rows_;
    std::vector<Scatter> scatters_;
    std::vector<int> places_;
};

} // namespace carom::detail
