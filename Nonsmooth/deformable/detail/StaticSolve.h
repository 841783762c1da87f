// Newton's method for the rest of the elastic bodies, with the contacts found anew in each round.
#pragma once

#include "Nonsmooth/deformable/detail/MoveProblem.h"

namespace carom::detail {

class StaticSolve {
public:
    /// The State is at stage Position. The options must outlive it.
    StaticSolve(const Deformables& owner, const State& state, const ElasticOptions& options);

    /// That of the first round, with the contacts that lie within a distance.
    ElasticContactProblem poseFirstRound(Real reach);
    ElasticReport run();
    void writeTo(State& state) const;

private:
    void findPairs();
    void findLoads();
    void listRows();
    bool solveRound(Real allowed);
    void takeMove();
    [[noreturn]] void failUnconverged() const;

    const Deformables& owner_;
    const ElasticModel& model_;
    const ElasticOptions& options_;
    Real time_;
    Vec3 gravity_;
    NodeField u_, resisting_;
    NodeField startU_; // The last iterate that had no overlap, from which the search looks.
    Placement start_, now_;
    SearchRange range_;
    WorkingPairs working_;
    WorkingPairs::Verdict verdict_;
    ElasticForces elements_;
    MoveProblem problem_;
    MoveStiffness stiffness_;
};

} // namespace carom::detail
