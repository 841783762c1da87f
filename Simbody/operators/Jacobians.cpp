// The Jacobians of bodies, of points on them and of frames on them.
#include "Simbody/operators/detail/Operands.h"

namespace SimTK::inline carom_abi {

using carom::detail::Instant;
using carom::detail::requireSize;

namespace {

/// Some points of bodies. With Vec3 for Motion only their linear motion is wanted.
template <class Motion> class Tasks {
    static constexpr int RowCount = sizeof(Motion) / sizeof(Real);

public:
    Tasks(const SimbodyMatterSubsystem& matter, const State& state,
          ArrayViewConst_<MobilizedBodyIndex> bodies, ArrayViewConst_<Vec3> stations)
        : at_(Instant::of(matter, state, Stage::Position, "A Jacobian")), bodies_(bodies),
          stations_(stations), count_(static_cast<int>(bodies.size())) {
        requireSize("The stations of a Jacobian, one for each body", stations.size(),
                    bodies.size());
        for (const MobilizedBodyIndex body : bodies)
            carom::detail::requireIndex("A body of a Jacobian", body, at_.tree.size());
    }
    Tasks(const SimbodyMatterSubsystem& matter, const State& state, const MobilizedBodyIndex& body,
          const Vec3& station)
        : Tasks(matter, state, {&body, &body + 1}, {&station, &station + 1}) {}
    /// The origins of all the bodies.
    Tasks(const SimbodyMatterSubsystem& matter, const State& state)
        : at_(Instant::of(matter, state, Stage::Position, "A Jacobian")), count_(at_.tree.size()) {}

    void multiply(const Vector& u, Vector_<Motion>& Ju) const {
        std::vector<SpatialVec>& velocities = at_.cache.scratch.accelerations;
        propagateRates(at_.tree, at_.cache.pos,
                       readSpeeds(at_, u, "The speeds given to a Jacobian"), velocities);
        Ju.resize(count_);
        for (int t = 0; t < count_; ++t)
            Ju[t] = keep(shiftVelocityBy(velocities[bodyOf(t)], armOf(t)));
    }
    Motion multiplyOne(const Vector& u) const {
        requireSize("The speeds given to a Jacobian", u.size(), at_.tree.nu);
        Motion sum(Vec3(0));
        forEachColumn(0, [&](int j, const Motion& column) { sum += u[j] * column; });
        return sum;
    }

    void multiplyTransposed(const Vector_<Motion>& forces, Vector& f) const {
        requireSize("The forces given to a Jacobian", forces.size(), count_);
        carom::detail::OperatorScratch& scratch = at_.cache.scratch;
        scratch.forces.assign(at_.tree.size(), SpatialVec(Vec3(0)));
        scratch.speeds.resize(at_.tree.nu);
        for (int t = 0; t < count_; ++t)
            scratch.forces[bodyOf(t)] += shiftForceBy(widen(forces[t]), -armOf(t));
        gatherForces(at_.tree, at_.cache.pos, scratch.forces.data(), scratch.speeds.data());
        carom::detail::writeResult(scratch.speeds, f);
    }
    void multiplyOneTransposed(const Motion& force, Vector& f) const {
        f.resize(at_.tree.nu);
        f.setToZero();
        forEachColumn(0, [&](int j, const Motion& column) { f[j] = dot(column, force); });
    }

    void form(Matrix_<Motion>& J) const {
        J.resize(count_, at_.tree.nu);
        J.setToZero();
        for (int t = 0; t < count_; ++t)
            forEachColumn(t, [&](int j, const Motion& column) { J(t, j) = column; });
    }
    void form(RowVector_<Motion>& J) const {
        J.resize(at_.tree.nu);
        J.setToZero();
        forEachColumn(0, [&](int j, const Motion& column) { J[j] = column; });
    }
    void form(Matrix& J) const {
        J.resize(RowCount * count_, at_.tree.nu);
        J.setToZero();
        for (int t = 0; t < count_; ++t)
            forEachColumn(t, [&](int j, const Motion& column) {
                for (int i = 0; i < RowCount; ++i) J(RowCount * t + i, j) = scalarOf(column, i);
            });
    }

    Motion biasOf(int t) const {
        const auto& motion = at_.matter.cache(at_.state, Stage::Velocity, "The bias of a Jacobian")
                                 .vel.bodies[bodyOf(t)];
        return keep(shiftAccelerationBy(motion.bias, motion.V[0], armOf(t)));
    }
    void calcBias(Vector_<Motion>& JDotu) const {
        JDotu.resize(count_);
        for (int t = 0; t < count_; ++t) JDotu[t] = biasOf(t);
    }
    void calcBias(Vector& JDotu) const {
        JDotu.resize(RowCount * count_);
        for (int t = 0; t < count_; ++t) {
            const Motion bias = biasOf(t);
            for (int i = 0; i < RowCount; ++i) JDotu[RowCount * t + i] = scalarOf(bias, i);
        }
    }

private:
    static Motion keep(const SpatialVec& V) {
        if constexpr (RowCount == 3) return V[1];
        else return V;
    }
    static SpatialVec widen(const Motion& force) {
        if constexpr (RowCount == 3) return {Vec3(0), force};
        else return force;
    }
    static Real scalarOf(const Motion& motion, int i) {
        return widen(motion)[RowCount == 3 ? 1 : i / 3][i % 3];
    }

    int bodyOf(int t) const { return bodies_.empty() ? t : bodies_[t]; }
    /// From M of its body to the point, in Ground.
    Vec3 armOf(int t) const {
        const Vec3& p_MB = at_.cache.pos.bodies[bodyOf(t)].p_MB;
        return bodies_.empty()
                   ? p_MB
                   : p_MB + calcBodyPose(at_.tree, at_.cache, bodyOf(t)).R() * stations_[t];
    }
    /// Visits only the speeds between the body and Ground, since the other columns are zero.
    template <class Visit> void forEachColumn(int t, Visit visit) const {
        Vec3 arm = armOf(t);
        for (int b = bodyOf(t); b != 0; b = at_.tree.joints[b].parent) {
            const carom::detail::Joint& joint = at_.tree.joints[b];
            for (int j = joint.u; j < joint.u + joint.nu; ++j)
                visit(j, keep(shiftVelocityBy(at_.cache.pos.H[j], arm)));
            arm += at_.cache.pos.bodies[b].p_PM;
        }
    }

    Instant at_;
    ArrayViewConst_<MobilizedBodyIndex> bodies_;
    ArrayViewConst_<Vec3> stations_;
    int count_;
};

} // namespace

void SimbodyMatterSubsystem::multiplyBySystemJacobian(const State& state, const Vector& u,
                                                      Vector_<SpatialVec>& Ju) const {
    Tasks<SpatialVec>(*this, state).multiply(u, Ju);
}
void SimbodyMatterSubsystem::multiplyBySystemJacobianTranspose(const State& state,
                                                               const Vector_<SpatialVec>& forces,
                                                               Vector& f) const {
    Tasks<SpatialVec>(*this, state).multiplyTransposed(forces, f);
}
void SimbodyMatterSubsystem::calcSystemJacobian(const State& state, Matrix_<SpatialVec>& J) const {
    Tasks<SpatialVec>(*this, state).form(J);
}
void SimbodyMatterSubsystem::calcSystemJacobian(const State& state, Matrix& J) const {
    Tasks<SpatialVec>(*this, state).form(J);
}
void SimbodyMatterSubsystem::calcBiasForSystemJacobian(const State& state,
                                                       Vector_<SpatialVec>& JDotu) const {
    Tasks<SpatialVec>(*this, state).calcBias(JDotu);
}
void SimbodyMatterSubsystem::calcBiasForSystemJacobian(const State& state, Vector& JDotu) const {
    Tasks<SpatialVec>(*this, state).calcBias(JDotu);
}

void SimbodyMatterSubsystem::calcBodyAccelerationFromUDot(const State& state, const Vector& udot,
                                                          Vector_<SpatialVec>& A_GB) const {
    const Tasks<SpatialVec> origins(*this, state);
    if (udot.size() == 0) {
        origins.calcBias(A_GB);
        return;
    }
    origins.multiply(udot, A_GB);
    for (int b = 0; b < A_GB.size(); ++b) A_GB[b] += origins.biasOf(b);
}

void SimbodyMatterSubsystem::multiplyByStationJacobian(const State& state, const Bodies& bodies,
                                                       const Array_<Vec3>& stations,
                                                       const Vector& u, Vector_<Vec3>& Ju) const {
    Tasks<Vec3>(*this, state, bodies, stations).multiply(u, Ju);
}
void SimbodyMatterSubsystem::multiplyByStationJacobianTranspose(const State& state,
                                                                const Bodies& bodies,
                                                                const Array_<Vec3>& stations,
                                                                const Vector_<Vec3>& forces,
                                                                Vector& f) const {
    Tasks<Vec3>(*this, state, bodies, stations).multiplyTransposed(forces, f);
}
void SimbodyMatterSubsystem::calcStationJacobian(const State& state, const Bodies& bodies,
                                                 const Array_<Vec3>& stations,
                                                 Matrix_<Vec3>& J) const {
    Tasks<Vec3>(*this, state, bodies, stations).form(J);
}
void SimbodyMatterSubsystem::calcStationJacobian(const State& state, const Bodies& bodies,
                                                 const Array_<Vec3>& stations, Matrix& J) const {
    Tasks<Vec3>(*this, state, bodies, stations).form(J);
}
void SimbodyMatterSubsystem::calcBiasForStationJacobian(const State& state, const Bodies& bodies,
                                                        const Array_<Vec3>& stations,
                                                        Vector_<Vec3>& JDotu) const {
    Tasks<Vec3>(*this, state, bodies, stations).calcBias(JDotu);
}
void SimbodyMatterSubsystem::calcBiasForStationJacobian(const State& state, const Bodies& bodies,
                                                        const Array_<Vec3>& stations,
                                                        Vector& JDotu) const {
    Tasks<Vec3>(*this, state, bodies, stations).calcBias(JDotu);
}
Vec3 SimbodyMatterSubsystem::multiplyByStationJacobian(const State& state, MobilizedBodyIndex body,
                                                       const Vec3& station, const Vector& u) const {
    return Tasks<Vec3>(*this, state, body, station).multiplyOne(u);
}
void SimbodyMatterSubsystem::multiplyByStationJacobianTranspose(const State& state,
                                                                MobilizedBodyIndex body,
                                                                const Vec3& station,
                                                                const Vec3& force,
                                                                Vector& f) const {
    Tasks<Vec3>(*this, state, body, station).multiplyOneTransposed(force, f);
}
void SimbodyMatterSubsystem::calcStationJacobian(const State& state, MobilizedBodyIndex body,
                                                 const Vec3& station, RowVector_<Vec3>& J) const {
    Tasks<Vec3>(*this, state, body, station).form(J);
}
void SimbodyMatterSubsystem::calcStationJacobian(const State& state, MobilizedBodyIndex body,
                                                 const Vec3& station, Matrix& J) const {
    Tasks<Vec3>(*this, state, body, station).form(J);
}
Vec3 SimbodyMatterSubsystem::calcBiasForStationJacobian(const State& state, MobilizedBodyIndex body,
                                                        const Vec3& station) const {
    return Tasks<Vec3>(*this, state, body, station).biasOf(0);
}

void SimbodyMatterSubsystem::multiplyByFrameJacobian(const State& state, const Bodies& bodies,
                                                     const Array_<Vec3>& stations, const Vector& u,
                                                     Vector_<SpatialVec>& Ju) const {
    Tasks<SpatialVec>(*this, state, bodies, stations).multiply(u, Ju);
}
void SimbodyMatterSubsystem::multiplyByFrameJacobianTranspose(const State& state,
                                                              const Bodies& bodies,
                                                              const Array_<Vec3>& stations,
                                                              const Vector_<SpatialVec>& forces,
                                                              Vector& f) const {
    Tasks<SpatialVec>(*this, state, bodies, stations).multiplyTransposed(forces, f);
}
void SimbodyMatterSubsystem::calcFrameJacobian(const State& state, const Bodies& bodies,
                                               const Array_<Vec3>& stations,
                                               Matrix_<SpatialVec>& J) const {
    Tasks<SpatialVec>(*this, state, bodies, stations).form(J);
}
void SimbodyMatterSubsystem::calcFrameJacobian(const State& state, const Bodies& bodies,
                                               const Array_<Vec3>& stations, Matrix& J) const {
    Tasks<SpatialVec>(*this, state, bodies, stations).form(J);
}
void SimbodyMatterSubsystem::calcBiasForFrameJacobian(const State& state, const Bodies& bodies,
                                                      const Array_<Vec3>& stations,
                                                      Vector_<SpatialVec>& JDotu) const {
    Tasks<SpatialVec>(*this, state, bodies, stations).calcBias(JDotu);
}
void SimbodyMatterSubsystem::calcBiasForFrameJacobian(const State& state, const Bodies& bodies,
                                                      const Array_<Vec3>& stations,
                                                      Vector& JDotu) const {
    Tasks<SpatialVec>(*this, state, bodies, stations).calcBias(JDotu);
}
SpatialVec SimbodyMatterSubsystem::multiplyByFrameJacobian(const State& state,
                                                           MobilizedBodyIndex body,
                                                           const Vec3& station,
                                                           const Vector& u) const {
    return Tasks<SpatialVec>(*this, state, body, station).multiplyOne(u);
}
void SimbodyMatterSubsystem::multiplyByFrameJacobianTranspose(const State& state,
                                                              MobilizedBodyIndex body,
                                                              const Vec3& station,
                                                              const SpatialVec& force,
                                                              Vector& f) const {
    Tasks<SpatialVec>(*this, state, body, station).multiplyOneTransposed(force, f);
}
void SimbodyMatterSubsystem::calcFrameJacobian(const State& state, MobilizedBodyIndex body,
                                               const Vec3& station,
                                               RowVector_<SpatialVec>& J) const {
    Tasks<SpatialVec>(*this, state, body, station).form(J);
}
void SimbodyMatterSubsystem::calcFrameJacobian(const State& state, MobilizedBodyIndex body,
                                               const Vec3& station, Matrix& J) const {
    Tasks<SpatialVec>(*this, state, body, station).form(J);
}
SpatialVec SimbodyMatterSubsystem::calcBiasForFrameJacobian(const State& state,
                                                            MobilizedBodyIndex body,
                                                            const Vec3& station) const {
    return Tasks<SpatialVec>(*this, state, body, station).biasOf(0);
}

} // namespace SimTK::inline carom_abi
