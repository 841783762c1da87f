// After Singh, Russell and Wensing (IEEE RA-L 7, 2022). All vectors of a branch are about one fixed
// point, at which its first body now is. A move along speed j, whose axis is S, carries all that
// lies beyond with it. Seen from there the velocity v and the acceleration a at the joint change by
//
//     d = v x S,    e = a x S + v x d,
//
// and the force on each part beyond by I e + B d. Here I is its inertia, h its momentum, and
// B x = (dI/dt) x + x x* h. A change of the speed itself gives I w + B S, with w = (v before + v) x
// S.
#include "Simbody/tree/DynamicsDerivatives.h"

#include "SimTKcommon/utilities/detail/Vectorized.h"
#include "Simbody/operators/detail/Operands.h"
#include "Simbody/tree/detail/JointSteps.h"
#include "Simbody/tree/detail/PlainTree.h"

#include <span>

namespace carom::detail {

CAROM_INLINE SpatialVec crossMotion(const SpatialVec& v, const SpatialVec& m) {
    return {v[0] % m[0], v[0] % m[1] + v[1] % m[0]};
}
CAROM_INLINE SpatialVec crossForce(const SpatialVec& v, const SpatialVec& f) {
    return {v[0] % f[0] + v[1] % f[1], v[0] % f[1]};
}

/// From n rows that are a width apart. The last block of four overlaps the one before.
CAROM_INLINE void negateAndTranspose(const Real* rows, std::ptrdiff_t width, std::ptrdiff_t n,
                                     Real* columns) {
    for (std::ptrdiff_t k = 0; n < 4 && k < n * n; ++k) columns[k] = -rows[k % n * width + k / n];
    for (std::ptrdiff_t nextJ = 0; n >= 4 && nextJ < n; nextJ += 4)
        for (std::ptrdiff_t nextI = 0; nextI < n; nextI += 4) {
            const std::ptrdiff_t i = std::min(nextI, n - 4), j = std::min(nextJ, n - 4);
            Quad block[4];
            CAROM_FOR_UNROLLED(k, 4) load(block[k], rows + (i + k) * width + j);
            const Quad pairs[4] = {__builtin_shufflevector(block[0], block[1], 0, 4, 2, 6),
                                   __builtin_shufflevector(block[0], block[1], 1, 5, 3, 7),
                                   __builtin_shufflevector(block[2], block[3], 0, 4, 2, 6),
                                   __builtin_shufflevector(block[2], block[3], 1, 5, 3, 7)};
            CAROM_FOR_UNROLLED(k, 2) {
                store(columns + (j + k) * n + i,
                      -__builtin_shufflevector(pairs[k], pairs[k + 2], 0, 1, 4, 5));
                store(columns + (j + k + 2) * n + i,
                      -__builtin_shufflevector(pairs[k], pairs[k + 2], 2, 3, 6, 7));
            }
        }
}

/// Of a body, and then of all that its joint carries.
struct CarriedSums {
    /// B acts only on the angular part.
    CAROM_INLINE SpatialVec timesB(const Vec3& w) const {
        return {inertiaRate * w + w % momentum[0], 2 * (w % momentum[1])};
    }
    CAROM_INLINE Vec3 transposedB(const SpatialVec& S) const {
        return inertiaRate * S[0] + momentum[0] % S[0] + 2 * (momentum[1] % S[1]);
    }

    RigidInertia inertia;
    SymMat33 inertiaRate;
    SpatialVec momentum, force;
};

/// Its quads do not straddle the lines of the cache, which would double the cost of each access.
class AlignedNumbers {
public:
    void resize(std::size_t count) { lanes_.resize((count + 3) / 4); }
    Real* data() { return reinterpret_cast<Real*>(lanes_.data()); }
    Real& operator[](std::size_t index) { return data()[index]; }

private:
    struct alignas(sizeof(Quad)) Four {
        std::array<Real, 4> each;
    };
    std::vector<Four> lanes_;
};

/// Three matrices of slopes, with any layout.
struct SlopeTargets {
    Real *byQ, *byU, *mass; ///< The last may be null.
    std::ptrdiff_t rowStep, columnStep;

    std::ptrdiff_t at(int i, int j) const { return i * rowStep + j * columnStep; }
};

class DerivativePasses {
public:
    DerivativePasses(const SimbodyMatterSubsystem& matter, const Vec3& gravity)
        : matter_(matter), topology_(matter.getSystem().getDefaultState().getTopologyTag().id),
          tree_(Matter::of(matter).tree(matter.getSystem().getDefaultState())),
          steps_(listSteps(tree_, Name)), gravity_(gravity), n_(tree_.nu),
          width_(roundUpToQuads(3 * n_)), bodies_(tree_.size()), speeds_(n_),
          columns_(std::size_t(ColumnCount) * (n_ + 3)) {
        if (!gravity.isFinite())
            failArgument("The gravity of {} has a NaN or an infinity. Give finite numbers.", Name);
        result.value.resize(n_);
        for (Matrix* matrix : {&result.byQ, &result.byU, &result.byInput}) matrix->resize(n_, n_);
        for (int b = 1; b < tree_.size(); ++b) {
            const Joint &joint = tree_.joints[b], &parent = tree_.joints[joint.parent];
            const bool continues = joint.parent != 0 && parent.u + parent.nu == joint.u;
            bodies_[b].runStart = continues ? bodies_[joint.parent].runStart : joint.u;
            bodies_[b].beforeRun = continues ? bodies_[joint.parent].beforeRun : joint.parent;
            const bool shares = joint.parent != 0 && joint.isLastChild;
            bodies_[b].slot = shares ? bodies_[joint.parent].slot : slotCount_++;
            bodies_[b].slotOwner = shares ? bodies_[joint.parent].slotOwner : b;
            for (int rank = 0; const JointStep& step : steps_[b]) {
                for (int k = 0; k < step.speedCount(); ++k) speeds_[step.u + k].rank = rank;
                ++rank;
            }
        }
        listFilledQuads();
    }

    void differentiateInverse(const State& state, const Vector& udot) {
        const Instant at = open(state);
        const Real* const rates = readFinite(at, udot, "udot");
        for (Matrix* matrix : {&result.byQ, &result.byU, &result.byInput})
            std::fill_n(matrix->data(), n_ * n_, 0);
        vectorized([&] {
            place(at);
            move(at.u);
            accelerate(rates, true);
            sumInward(true);
            differentiate({result.byQ.data(), result.byU.data(), result.byInput.data(), 1, n_});
        });
        for (int i = 0; i < n_; ++i) result.value[i] = speeds_[i].force;
    }

    void differentiateForward(const State& state, const Vector& tau) {
        const Instant at = open(state);
        const MassFactor& factor = at.massFactor();
        const Real* const forces = readFinite(at, tau, "tau");
        if (n_ == 0) return;
        Real* const udot = result.value.data();
        rows_.resize(std::size_t(n_) * width_);
        std::fill_n(rows_.data(), std::size_t(n_) * width_, 0);
        carried_.resize(std::size_t(6) * width_ * slotCount_);
        vectorized([&] {
            place(at);
            shiftGains(factor);
            std::fill_n(udot, n_, 0);
            move(at.u);
            accelerate(udot, false);
            sumInward(false);
            for (int i = 0; i < n_; ++i) udot[i] = forces[i] - speeds_[i].force;
            applyInverseMass<Real>(factor, udot, 1);

            accelerate(udot, true);
            sumInward(true);
            differentiate({rows_.data(), rows_.data() + n_, nullptr, width_, 1});
            for (int i = 0; i < n_; ++i) rows_[std::size_t(i) * width_ + 2 * n_ + i] = -1;
            applyInverseMass<Quad>(factor, rows_.data(), width_);
            negateAndTranspose(rows_.data(), width_, n_, result.byQ.data());
            negateAndTranspose(rows_.data() + n_, width_, n_, result.byU.data());
            Real* const inverse = result.byInput.data();
            negateAndTranspose(rows_.data() + 2 * n_, width_, n_,
                               inverse); // Right above the diagonal.
            for (std::ptrdiff_t i = 0; i < n_; ++i)
                std::transform(&rows_[i * width_ + 2 * n_ + i], &rows_[i * width_] + 3 * n_,
                               inverse + i * n_ + i, std::negate());
        });
    }

    DynamicsSlopes result;

private:
    static constexpr const char* Name = "DynamicsDerivatives";
    // Where each vector's components start, among the columns that have an entry for each speed.
    static constexpr int OfS = 0, OfE = 6, OfW = 12, OfD = 18, ColumnCount = 21;

    struct BodyWork {
        Vec3 p{0};
        SpatialVec V{Vec3(0)}, A{Vec3(0)}, gyroscopic{Vec3(0)};
        RigidInertia inertia;
        CarriedSums sums;
        // Its speeds end a run of them that all carry it. The next run ends with another body's.
        int runStart = 0, beforeRun = 0;
        int slot = 0;      // A body shares it with its last child.
        int slotOwner = 0; // The first body that has it.
        std::vector<int>
            filled; // Where the quads of its rows start that are not zero on the way in.
        std::vector<int> wanted; // Those for the way out. Half of the inverse of M is enough.
    };
    struct SpeedWork {
        SpatialVec S, d, e, w, gain;
        SpatialVec bias, eAtRest; // What it adds to A when udot is zero, and e when A is.
        Real force = 0;
        int rank = 0; // Of its step.
    };

    /// A row has entries only for the speeds that carry its joint, or that the joint carries.
    void listFilledQuads() {
        std::vector<std::vector<bool>> isFilled(tree_.size(), std::vector<bool>(width_ / 4));
        const auto mark = [&](int b, const Joint& of, int matrices) {
            for (int m = 0; m < matrices; ++m)
                for (int j = of.u; j < of.u + of.nu; ++j) isFilled[b][(m * n_ + j) / 4] = true;
        };
        for (int b = 1; b < tree_.size(); ++b)
            for (int a = b; a != 0; a = tree_.joints[a].parent) {
                mark(b, tree_.joints[a], 2);
                mark(a, tree_.joints[b], 3);
            }
        for (int first = 0; first < width_; first += 4) {
            for (int b = 1; b < tree_.size(); ++b) {
                if (isFilled[b][first / 4]) bodies_[b].filled.push_back(first);
                if (first < 2 * n_ || first + 4 > 2 * n_ + tree_.joints[b].u)
                    bodies_[b].wanted.push_back(first);
            }
        }
    }

    Instant open(const State& state) const {
        const Instant at = Instant::of(matter_, state, Stage::Position, Name);
        if (state.getTopologyTag().id != topology_)
            fail("The System has changed since this {} was made. Make another.", Name);
        requirePlainTree(at, Name);
        return at;
    }

    static const Real* readFinite(const Instant& at, const Vector& given, const char* what) {
        if (!given.isFinite())
            failArgument("The {} given to {} has a NaN or an infinity. Give finite numbers.", what,
                         Name);
        return readSpeeds(at, given, what);
    }

    void place(const Instant& at) {
        for (int b = 1; b < tree_.size(); ++b) {
            const Joint& joint = tree_.joints[b];
            const PositionCache::Body& pose = at.cache.pos.bodies[b];
            BodyWork& body = bodies_[b];
            body.p = joint.parent == 0 ? Vec3(0) : bodies_[joint.parent].p + pose.p_PM;
            body.inertia = {};
            body.inertia.addShifted(pose.inertia, body.p);
            for (int i = joint.u; i < joint.u + joint.nu; ++i)
                speeds_[i].S = shiftVelocityBy(at.cache.pos.H[i], -body.p);
        }
    }

    void shiftGains(const MassFactor& factor) {
        for (int b = 1; b < tree_.size(); ++b)
            for (int i = tree_.joints[b].u, end = i + tree_.joints[b].nu; i < end; ++i)
                speeds_[i].gain = shiftForceBy(factor.gains[i], -bodies_[b].p);
    }

    void move(const Real* u) {
        for (int b = 1; b < tree_.size(); ++b) {
            BodyWork& body = bodies_[b];
            SpatialVec V = bodies_[tree_.joints[b].parent].V;
            for (const JointStep& step : steps_[b]) {
                const SpatialVec before = V;
                const int end = step.u + step.speedCount();
                for (int i = step.u; i < end; ++i) V += u[i] * speeds_[i].S;
                for (int i = step.u; i < end; ++i) {
                    SpeedWork& speed = speeds_[i];
                    const SpatialVec swept = crossMotion(before, speed.S),
                                     d = step.kind == JointStep::Kind::Ball
                                             ? crossMotion(V, speed.S)
                                             : swept;
                    speed.bias = u[i] * swept;
                    speed.d = d;
                    speed.w = swept + d;
                    speed.eAtRest = crossMotion(V, d);
                }
            }
            body.V = V;
            body.sums.momentum = body.inertia * V;
            body.gyroscopic = crossForce(V, body.sums.momentum);
        }
    }

    /// Gravity is an upward acceleration of Ground.
    void accelerate(const Real* udot, bool findsSlopes) {
        bodies_[0].A = {Vec3(0), -gravity_};
        for (int b = 1; b < tree_.size(); ++b) {
            BodyWork& body = bodies_[b];
            SpatialVec A = bodies_[tree_.joints[b].parent].A;
            for (const JointStep& step : steps_[b]) {
                const int end = step.u + step.speedCount();
                for (int i = step.u; i < end; ++i) A += udot[i] * speeds_[i].S + speeds_[i].bias;
                for (int i = step.u; i < end && findsSlopes; ++i)
                    speeds_[i].e = crossMotion(A, speeds_[i].S) + speeds_[i].eAtRest;
            }
            body.A = A;
            body.sums.force = body.inertia * A + body.gyroscopic;
        }
    }

    void sumInward(bool sumsInertias) {
        for (int b = 1; b < tree_.size() && sumsInertias; ++b) {
            BodyWork& body = bodies_[b];
            const auto& [mass, moment, inertia] = body.inertia;
            const Mat33 half = body.V[0] % inertia.toMat() - outer(body.V[1], moment);
            body.sums.inertia = body.inertia;
            body.sums.inertiaRate = SymMat33(half + ~half) + SymMat33(2 * dot(body.V[1], moment));
        }
        for (int b = tree_.size() - 1; b > 0; --b) {
            const Joint& joint = tree_.joints[b];
            const CarriedSums& own = bodies_[b].sums;
            for (int i = joint.u; i < joint.u + joint.nu; ++i)
                speeds_[i].force = dot(speeds_[i].S, own.force);
            if (joint.parent == 0) continue;
            CarriedSums& parent = bodies_[joint.parent].sums;
            parent.force += own.force;
            if (!sumsInertias) continue;
            parent.inertia.mass += own.inertia.mass;
            parent.inertia.moment += own.inertia.moment;
            parent.inertia.inertia += own.inertia.inertia;
            parent.inertiaRate += own.inertiaRate;
            parent.momentum += own.momentum;
        }
    }

    /// What a speed needs to find its entries with those that carry it.
    struct Carried {
        SpatialVec IS, byQ, byU; // The last two are changes of the force at its joint.
        Vec3 BS;
    };

    void differentiate(const SlopeTargets& to) {
        const std::ptrdiff_t stride = n_ + 3;
        for (int b = 1; b < tree_.size(); ++b) {
            const Joint& joint = tree_.joints[b];
            const CarriedSums& sums = bodies_[b].sums;
            for (int i = joint.u; i < joint.u + joint.nu; ++i) {
                const SpeedWork& own = speeds_[i];
                CAROM_FOR_UNROLLED(k, 6) {
                    columns_[(OfS + k) * stride + i] = own.S[k / 3][k % 3];
                    columns_[(OfE + k) * stride + i] = own.e[k / 3][k % 3];
                    columns_[(OfW + k) * stride + i] = own.w[k / 3][k % 3];
                    if (k < 3) columns_[(OfD + k) * stride + i] = own.d[0][k];
                }
                const Carried carried{
                    sums.inertia * own.S,
                    crossForce(own.S, sums.force) + sums.inertia * own.e + sums.timesB(own.d[0]),
                    sums.inertia * own.w + sums.timesB(own.S[0]), sums.transposedB(own.S)};
                for (int j = joint.u; j < joint.u + joint.nu; ++j)
                    pairWithinJoint(i, j, carried, to);
                for (int a = joint.parent; a != 0; a = bodies_[a].beforeRun)
                    pairWithRun(i, bodies_[a].runStart, tree_.joints[a].u + tree_.joints[a].nu,
                                carried, to);
            }
        }
    }

    void pairWithinJoint(int i, int j, const Carried& own, const SlopeTargets& to) const {
        const SpeedWork& other = speeds_[j];
        if (other.rank > speeds_[i].rank) return;
        to.byQ[to.at(j, i)] = dot(other.S, own.byQ);
        to.byU[to.at(j, i)] = dot(other.S, own.byU);
        if (to.mass) to.mass[to.at(i, j)] = to.mass[to.at(j, i)] = dot(other.S, own.IS);
        if (other.rank == speeds_[i].rank) return;
        to.byQ[to.at(i, j)] = dot(own.IS, other.e) + dot(own.BS, other.d[0]);
        to.byU[to.at(i, j)] = dot(own.IS, other.w) + dot(own.BS, other.S[0]);
    }

    /// The same with four speeds at a time.
    void pairWithRun(int i, int begin, int end, const Carried& own, const SlopeTargets& to) const {
        const std::ptrdiff_t stride = n_ + 3;
        for (int first = begin; first < end; first += 4) {
            Quad aboveQ{}, aboveU{}, mass{}, belowQ{}, belowU{}, S, other;
            CAROM_FOR_UNROLLED(k, 6) {
                const Real weight = own.IS[k / 3][k % 3];
                load(S, &columns_[(OfS + k) * stride + first]);
                aboveQ += own.byQ[k / 3][k % 3] * S;
                aboveU += own.byU[k / 3][k % 3] * S;
                mass += weight * S;
                load(other, &columns_[(OfE + k) * stride + first]);
                belowQ += weight * other;
                load(other, &columns_[(OfW + k) * stride + first]);
                belowU += weight * other;
                if (k >= 3) continue;
                load(other, &columns_[(OfD + k) * stride + first]);
                belowQ += own.BS[k] * other;
                belowU += own.BS[k] * S;
            }
            const auto write = [&](Real* matrix, const Quad& above, const Quad& below) {
                if (first + 4 <= end) {
                    const bool isByColumns = to.rowStep == 1;
                    const std::ptrdiff_t step = to.rowStep * to.columnStep;
                    store(matrix + i * step + first, isByColumns ? above : below);
                    CAROM_FOR_UNROLLED(k, 4)
                        matrix[(first + k) * step + i] = isByColumns ? below[k] : above[k];
                    return;
                }
                for (int j = first; j < end; ++j) {
                    matrix[to.at(j, i)] = above[j - first];
                    matrix[to.at(i, j)] = below[j - first];
                }
            };
            write(to.byQ, aboveQ, belowQ);
            write(to.byU, aboveU, belowU);
            if (to.mass) write(to.mass, mass, mass);
        }
    }

    /// To all the columns of a matrix that is stored by rows, a Pack of them at a time. These are
    /// the passes of MassFactor.cpp, which here need no shifts.
    template <class Pack>
    void applyInverseMass(const MassFactor& factor, Real* rows, std::ptrdiff_t width) {
        constexpr int Size = std::is_same_v<Pack, Real> ? 1 : 4;
        constexpr std::array Single{0};
        constexpr Pack Zero{};
        const auto startsOf = [&](const std::vector<int>& quads) {
            return Size == 1 ? std::span<const int>(Single) : quads;
        };
        const auto slotOf = [&](int b) { return carried_.data() + 6 * width * bodies_[b].slot; };
        // row -= take . carried, and then carried += give * row. Then the row is scaled.
        // After the last speed of a branch, nothing reads what is carried.
        const auto exchange = [&](int i, const SpatialVec& taken, const SpatialVec& given,
                                  Real scale, Real* slot, std::span<const int> starts,
                                  bool isLast) {
            const std::array both{taken, given}; // Copies, which no store can change.
            const auto& [take, give] = both;
            for (const std::ptrdiff_t start : starts) {
                Real *const row = rows + i * width + start, *const carried = slot + 6 * start;
                Pack own, parts[6];
                std::memcpy(&own, row, sizeof own);
                CAROM_FOR_UNROLLED(k, 6) std::memcpy(&parts[k], carried + k * Size, sizeof own);
                own =
                    (own - take[0][0] * parts[0] - take[0][1] * parts[1] - take[0][2] * parts[2]) -
                    (take[1][0] * parts[3] + take[1][1] * parts[4] + take[1][2] * parts[5]);
                CAROM_FOR_UNROLLED(k, 6) {
                    if (isLast) break;
                    parts[k] += give[k / 3][k % 3] * own;
                    std::memcpy(carried + k * Size, &parts[k], sizeof own);
                }
                own *= scale;
                std::memcpy(row, &own, sizeof own);
            }
        };
        for (int b = tree_.size() - 1; b > 0; --b) {
            const Joint& joint = tree_.joints[b];
            Real* const own = slotOf(b);
            if (joint.isLeaf)
                for (const std::ptrdiff_t start : startsOf(bodies_[bodies_[b].slotOwner].filled))
                    CAROM_FOR_UNROLLED(k, 6)
                        std::memcpy(own + 6 * start + k * Size, &Zero, sizeof Zero);
            for (int i = joint.u + joint.nu - 1; i >= joint.u; --i)
                exchange(i, speeds_[i].S, speeds_[i].gain, factor.inversePivots[i], own,
                         startsOf(bodies_[b].filled), joint.parent == 0 && i == joint.u);
            if (Real* const parent = slotOf(joint.parent); joint.parent != 0 && parent != own)
                for (const std::ptrdiff_t start : startsOf(bodies_[b].filled))
                    for (int k = 0; k < 6 * Size; ++k) parent[6 * start + k] += own[6 * start + k];
        }
        for (int b = 1; b < tree_.size(); ++b) {
            const Joint& joint = tree_.joints[b];
            Real* const own = slotOf(b);
            if (joint.parent == 0) std::fill_n(own, 6 * width, 0);
            else if (slotOf(joint.parent) != own) std::copy_n(slotOf(joint.parent), 6 * width, own);
            for (int i = joint.u; i < joint.u + joint.nu; ++i)
                exchange(i, speeds_[i].gain, speeds_[i].S, 1, own, startsOf(bodies_[b].wanted),
                         joint.isLeaf && i + 1 == joint.u + joint.nu);
        }
    }

    const SimbodyMatterSubsystem matter_;
    std::uint64_t topology_;
    const Tree tree_;
    std::vector<std::vector<JointStep>> steps_;
    Vec3 gravity_;
    int n_, width_, slotCount_ = 0;
    std::vector<BodyWork> bodies_;
    std::vector<SpeedWork> speeds_;
    std::vector<Real> columns_;
    AlignedNumbers rows_;    // Of [byQ byU byInput].
    AlignedNumbers carried_; // For each slot and column: a force, and then an acceleration.
};

} // namespace carom::detail

namespace carom {

DynamicsDerivatives::DynamicsDerivatives(const SimbodyMatterSubsystem& matter, const Vec3& gravity)
    : passes_(std::make_unique<detail::DerivativePasses>(matter, gravity)) {}
DynamicsDerivatives::DynamicsDerivatives(DynamicsDerivatives&&) noexcept = default;
DynamicsDerivatives& DynamicsDerivatives::operator=(DynamicsDerivatives&&) noexcept = default;
DynamicsDerivatives::~DynamicsDerivatives() = default;

const DynamicsSlopes& DynamicsDerivatives::ofInverseDynamics(const State& state,
                                                             const Vector& udot) {
    passes_->differentiateInverse(state, udot);
    return passes_->result;
}

const DynamicsSlopes& DynamicsDerivatives::ofForwardDynamics(const State& state,
                                                             const Vector& tau) {
    passes_->differentiateForward(state, tau);
    return passes_->result;
}

} // namespace carom
