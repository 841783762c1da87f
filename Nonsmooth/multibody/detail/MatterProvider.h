// The matter subsystem on the nonsmooth path.
//
// Its A is the mass matrix, and its responses already satisfy the constraints, locks and Motions.
// Those therefore hold exactly, redundant or not, and the impulse solver never sees them.
#pragma once

#include "Nonsmooth/multibody/detail/Branches.h"
#include "Nonsmooth/multibody/detail/ContactSubsystem.h"

namespace carom::detail {

class MatterProvider final : public ImpulseProvider {
public:
    using Element = ContactSubsystem::Element;

    MatterProvider(const Matter& matter, const std::vector<Element>& elements);

    /// In a State at stage Acceleration.
    Real calcGapAcceleration(const State& state, int site);
    /// What these forces put on the site's last body, at the point of their line that is nearest
    /// its origin. The point is NaN if they act only on joints.
    ShownContact calcBodyForce(const State& state, int site, const Real* forces);

    std::string describe(int site) const override { return elements_[site].describe(); }
    void measure(const State& state, int site, Real* gaps, Real* rates) override;
    void linearize(Ode& ode, const Iterate& iterate, Real* change) override {
        ImpulseProvider::linearize(ode, iterate, change);
        linearize(ode.state());
    }
    void linearize(const State& state) override { linearizedAt_ = &state; }
    RelationRows rows(int site) override;
    void calcFreeAccelerations(const State& state) override;
    void measureAccelerations(const State& state, int site, Real* accelerations) override;
    void addForces(const State& state, int site, const Real* forces) override;
    void calcKineticEnergies(const State& state, Real* energies) override;

private:
    /// One constraint of an element, evaluated in Ground.
    struct Part {
        const ConstraintElement& element;
        const ConstraintStructure& structure;
        int firstRow, rowCount;
        Real sign; ///< Of its first row.

        Real signOf(int row) const { return row == 0 ? sign : 1; }
    };

    template <class Visit> void forEachPart(const Instant& at, int site, Visit visit);
    ConstrainedMotion motionOf(const Instant& at, const Real* udot = nullptr) const {
        return {at.state, poses_.data(), velocities_.data(), accelerations_.data(), udot, at};
    }
    void multiplyRows(const Part& part, const std::vector<SpatialVec>& motions,
                      Real* products) const;
    void calcRates(const Instant& at, const Part& part, Real* rates);
    void calcAccelerations(const Instant& at, int site, const Real* udot, const SpatialVec* added,
                           Real* result);
    void addRowOfH(const Instant& at, const Part& part, int row);
    void addResponse(const Instant& at, SparseRow H);
    void refreshBranches(const Instant& at);

    const Matter& matter_;
    const std::vector<Element>& elements_;
    const State* linearizedAt_ = nullptr;
    StoredRows rows_;

    // For the part in hand. See ConstraintRows.
    std::vector<Transform> poses_;
    std::vector<SpatialVec> velocities_, accelerations_, bodyRows_;
    std::vector<Vec6> speedRows_;
    std::vector<Real> errors_;

    Branches branches_;
    std::vector<int> branchesInRow_;
    RowSum sum_;
    std::vector<Real> bySpeed_, freeUDot_, multipliers_;
    std::vector<SpatialVec> byBody_, added_;
};

} // namespace carom::detail
