// All the linear relations of a graph, copied into a few arrays that are laid out by row. The rows
// of the other relations are empty.
#pragma once

#include "Nonsmooth/graph/detail/Link.h"

namespace carom::detail {

class LinearLinks {
public:
    LinearLinks(const Graph& graph, GraphDynamics& dynamics, const std::vector<Site>& sites, int nq)
        : graph_(graph), dynamics_(dynamics), sites_(sites), nq_(nq) {}

    /// With whatever has changed in the relations, or in the list of sites.
    void catchUp(bool areSitesNew);

    void measure(const GraphPoint& at, int site, const Real* lambda, Real* gaps,
                 Real* rates) const {
        const Site& own = sites_[site];
        const Real* const e = offsetsOf(site);
        for (int i = 0; i < own.size; ++i) {
            Real gap = dotRow(byY_[own.row + i], at.q) + (e ? e[i] : 0);
            if (lambda) gap += dotRow(D_[own.row + i], lambda);
            gaps[i] = gap;
            if (rates) rates[i] = own.isFirstOrder ? gap : dotRow(H_[own.row + i], at.v);
        }
    }
    /// If all the relations are linear and mechanical.
    void measureAll(const GraphPoint& at, Real* gaps, Real* rates) const {
        byY_.multiply(at.q, gaps, 0, byY_.size());
        H_.multiply(at.v, rates, 0, H_.size());
        for (int site = 0; site < std::ssize(offsets_); ++site)
            if (const Real* const e = offsetsOf(site))
                for (int i = 0; i < sites_[site].size; ++i) gaps[sites_[site].row + i] += e[i];
    }
    RelationRows rows(const GraphPoint& at, int site, Real duration, RowSum& sum);
    void addForces(int site, const Real* lambda, Real* forces) const {
        for (int i = 0; i < sites_[site].size; ++i)
            addRow(lambda[i], inputOf(sites_[site], i), forces);
    }
    void measureAccelerations(int site, const Real* vDot, Real* result) const {
        for (int i = 0; i < sites_[site].size; ++i)
            result[i] = dotRow(H_[sites_[site].row + i], vDot);
    }

private:
    void copyMatrices();
    SparseRow inputOf(const Site& site, int i) const {
        return (site.isFirstOrder ? columnsOfB_ : H_)[site.row + i];
    }
    const Real* offsetsOf(int site) const {
        if (!offsets_[site]) return nullptr;
        if (offsets_[site]->size() != sites_[site].size) [[unlikely]]
            requireFittingRelation(*graph_.interactions()[site]);
        return offsets_[site]->data();
    }

    const Graph& graph_;
    GraphDynamics& dynamics_;
    const std::vector<Site>& sites_;
    int nq_;
    MatrixStamps stamps_;
    SparseRows byY_, H_, columnsOfB_,
        D_; // The first two are C, by the entries of y and by the speeds.
    std::vector<const Vector*> offsets_; // By site.
    std::vector<Real> bias_;

    // A response is found when it is first needed, and lasts until A changes.
    SparseRows responses_;
    std::vector<int> firstResponses_; // By site, or -1.
    std::uint64_t factorStamp_ = 0;
};

} // namespace carom::detail
