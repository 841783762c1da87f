// The articulated-body algorithm, with all the vectors of a branch about one fixed point, at which
// its first body now is. Nothing is then shifted between bodies, and no lane takes a path of its
// own.
#include "Simbody/tree/BatchDynamics.h"

#include "Simbody/tree/detail/CosineAndSine.h"
#include "Simbody/tree/detail/JointSteps.h"
#include "Simbody/tree/detail/Lanes.h"
#include "Simbody/tree/detail/PlainTree.h"

namespace carom {

using detail::JointStep;

struct BatchDynamics::Model {
    struct Part {
        int parent, u, nu;
        Transform X_PF;
        Real mass;
        Vec3 center;
        SymMat33 central;
        bool isLeaf;
        /// Where its articulated body is summed. A parent takes over the place of the child that
        /// comes first on the way in, so a chain needs only one, which stays in the cache.
        int sum = -1;
    };

    void placeSums() {
        std::vector<int> vacant;
        for (std::size_t b = parts.size() - 1; b > 0; --b) {
            Part &part = parts[b], &parent = parts[part.parent];
            if (part.isLeaf) {
                if (vacant.empty()) vacant.push_back(sumCount++);
                part.sum = vacant.back();
                vacant.pop_back();
            }
            if (part.parent != 0 && parent.sum < 0) parent.sum = part.sum;
            else vacant.push_back(part.sum);
        }
    }

    std::vector<Part> parts;
    std::vector<std::vector<JointStep>> steps;
    int nq, nu;
    Vec3 gravity;
    int sumCount = 0;
};

class BatchDynamics::Passes {
    using Lane = detail::lanes::Lane;
    using Triple = detail::lanes::Triple;
    using Screw = detail::lanes::Screw;
    using ScrewMap = detail::lanes::ScrewMap;
    using Axes = detail::lanes::Axes;

public:
    explicit Passes(const Model& model)
        : q(model.nq), u(model.nu), rates(model.nu), model_(model), bodies_(model.parts.size()),
          speeds_(model.nu), sums_(model.sumCount) {
        const Triple zero(Vec3(0));
        bodies_[0].axes = {Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};
        bodies_[0].p = zero;
        bodies_[0].V = bodies_[0].added = {zero, zero};
        bodies_[0].bias = {zero, -model.gravity};
    }

    void run() {
        const int count = static_cast<int>(bodies_.size());
        for (int b = 1; b < count; ++b) {
            place(b);
            move(b);
        }
        for (int b = count - 1; b > 0; --b) eliminate(b);
        Screw A = bodies_[0].added;
        for (int b = 1; b < count; ++b) {
            const Model::Part& part = model_.parts[b];
            if (part.parent != b - 1) A = bodies_[part.parent].added;
            for (int i = part.u; i < part.u + part.nu; ++i) {
                rates[i] = rates[i] - dot(speeds_[i].gain, A);
                A = A + rates[i] * speeds_[i].S;
            }
            bodies_[b].added = A;
        }
    }

    std::vector<Lane> q, u;
    std::vector<Lane> rates; ///< They come as tau, and leave as udot.

private:
    struct BodyLanes {
        Axes axes;
        Triple p;
        Screw V, bias, added; // The acceleration is the sum of the last two.
    };
    struct Articulated {
        ScrewMap P;
        Screw z;
    };
    struct SpeedLanes {
        Screw S, gain;
    };

    void place(int b) {
        const Model::Part& part = model_.parts[b];
        const BodyLanes& parent = bodies_[part.parent];
        Axes axes;
        CAROM_FOR_UNROLLED(k, 3) axes[k] = along(parent.axes, part.X_PF.R().col(k).asVec3());
        Triple p = parent.p + along(parent.axes, part.X_PF.p());
        for (const JointStep& step : model_.steps[b]) {
            if (step.kind == JointStep::Kind::Slide) {
                speeds_[step.u].S = {Vec3(0), axes[step.axis]};
                p = p + q[step.q] * axes[step.axis];
            } else if (step.kind == JointStep::Kind::Turn) {
                speeds_[step.u].S = {axes[step.axis], p % axes[step.axis]};
                Lane cosine, sine;
                detail::findCosineAndSine(q[step.q].each, cosine.each, sine.each);
                Triple &one = axes[(step.axis + 1) % 3], &other = axes[(step.axis + 2) % 3];
                const Triple turned = cosine * one + sine * other;
                other = cosine * other - sine * one;
                one = turned;
            } else {
                CAROM_FOR_UNROLLED(k, 3) speeds_[step.u + k].S = {axes[k], p % axes[k]};
                const Lane& scalar = q[step.q];
                const Triple own(q[step.q + 1], q[step.q + 2], q[step.q + 3]),
                    vector = along(axes, own);
                const Lane scale = 2 / (scalar * scalar + dot(own, own));
                for (Triple& axis : axes)
                    axis = axis + scale * (vector % (scalar * axis + vector % axis));
            }
        }
        if (part.parent == 0) {
            for (int i = part.u; i < part.u + part.nu; ++i)
                speeds_[i].S.linear = speeds_[i].S.linear - p % speeds_[i].S.angular;
            p = Vec3(0);
        }
        bodies_[b].axes = axes;
        bodies_[b].p = p;
    }

    void move(int b) {
        const Model::Part& part = model_.parts[b];
        BodyLanes& body = bodies_[b];
        Screw V = bodies_[part.parent].V, A = bodies_[part.parent].bias;
        for (const JointStep& step : model_.steps[b]) {
            Screw across = u[step.u] * speeds_[step.u].S;
            for (int i = step.u + 1; i < step.u + step.speedCount(); ++i)
                across = across + u[i] * speeds_[i].S;
            A = A + Screw{V.angular % across.angular,
                          V.angular % across.linear + V.linear % across.angular};
            V = V + across;
        }
        body.V = V;
        body.bias = A;
    }

    void addOwnInertia(const Model::Part& part, const BodyLanes& body, Articulated& sum) {
        const Triple center = body.p + along(body.axes, part.center), moment = part.mass * center;
        const Lane polar = dot(moment, center);
        Axes weighted, central;
        CAROM_FOR_UNROLLED(k, 3)
            weighted[k] =
                along(body.axes, Vec3(part.central(0, k), part.central(1, k), part.central(2, k)));
        const auto turned = [&](int i, int j) {
            return weighted[0][i] * body.axes[0][j] + weighted[1][i] * body.axes[1][j] +
                   weighted[2][i] * body.axes[2][j];
        };
        central[0] = {turned(0, 0), turned(1, 0), turned(2, 0)};
        central[1] = {central[0].y, turned(1, 1), turned(2, 1)};
        central[2] = {central[0].z, central[1].z, turned(2, 2)};
        const auto add = [&](int i, int j, const Lane& value) {
            Lane& entry = sum.P.entries[ScrewMap::at(i, j)];
            entry = entry + value;
        };
        CAROM_FOR_UNROLLED(i, 3) {
            add(i, i, central[i][i] - moment[i] * center[i] + polar);
            add(i, (i + 1) % 3, central[i][(i + 1) % 3] - moment[i] * center[(i + 1) % 3]);
            add(3 + i, (i + 1) % 3, moment[(i + 2) % 3]);
            add(3 + i, (i + 2) % 3, -1 * moment[(i + 1) % 3]);
            add(3 + i, 3 + i, part.mass);
        }
        // Newton's and Euler's equations, at the centre of mass.
        const Triple &w = body.V.angular, &alpha = body.bias.angular;
        const Triple force =
            part.mass * (body.bias.linear + alpha % center + w % (body.V.linear + w % center));
        sum.z =
            sum.z + Screw{along(central, alpha) + w % along(central, w) + center % force, force};
    }

    void eliminate(int b) {
        const Model::Part& part = model_.parts[b];
        Articulated& body = sums_[part.sum];
        if (part.isLeaf) body = nothing_;
        addOwnInertia(part, bodies_[b], body);
        const auto& P = body.P.entries;
        const Lane angular = P[ScrewMap::at(0, 0)] + P[ScrewMap::at(1, 1)] + P[ScrewMap::at(2, 2)],
                   linear = P[ScrewMap::at(3, 3)] + P[ScrewMap::at(4, 4)] + P[ScrewMap::at(5, 5)];
        for (int i = part.u + part.nu - 1; i >= part.u; --i) {
            const Screw &S = speeds_[i].S, U = body.P * S;
            const Lane noise =
                64 * Eps * (angular * dot(S.angular, S.angular) + linear * dot(S.linear, S.linear));
            const Lane inverse = invertAbove(dot(S, U), noise),
                       unbalanced = rates[i] - dot(S, body.z);
            const Screw gain = speeds_[i].gain = inverse * U;
            rates[i] = unbalanced * inverse;
            body.z = body.z + unbalanced * gain;
            CAROM_FOR_UNROLLED(r, 6)
                CAROM_FOR_UNROLLED(c, 6) {
                    Lane& entry = body.P.entries[ScrewMap::at(r, c)];
                    if (c <= r) entry = entry - gain[r] * U[c];
                }
        }
        const int parentsSum = model_.parts[part.parent].sum;
        if (part.parent == 0 || parentsSum == part.sum) return;
        Articulated& parent = sums_[parentsSum];
        parent.z = parent.z + body.z;
        CAROM_FOR_UNROLLED(k, 21) parent.P.entries[k] = parent.P.entries[k] + body.P.entries[k];
    }

    const Model& model_;
    std::vector<BodyLanes> bodies_;
    std::vector<SpeedLanes> speeds_;
    std::vector<Articulated> sums_;
    Articulated nothing_{};
};

BatchDynamics::BatchDynamics(const SimbodyMatterSubsystem& matter, const Vec3& gravity) {
    constexpr const char* Name = "BatchDynamics";
    if (!gravity.isFinite())
        detail::failArgument("The gravity of {} has a NaN or an infinity. Give finite numbers.",
                             Name);
    const State state = matter.getSystem().getDefaultState();
    matter.getSystem().realize(state, Stage::Position);
    const auto at = detail::Instant::of(matter, state, Stage::Position, Name);
    requirePlainTree(at, Name);
    Model model{{}, listSteps(at.tree, Name), at.tree.nq, at.tree.nu, gravity};
    for (const detail::Joint& joint : at.tree.joints) {
        const auto& [mass, moment, inertia] = joint.inertia;
        const Vec3 center = mass > 0 ? moment / mass : Vec3(0);
        detail::RigidInertia central;
        central.addShifted(joint.inertia, -center);
        model.parts.push_back({joint.parent, joint.u, joint.nu, joint.X_PF, mass, center,
                               central.inertia, joint.isLeaf});
    }
    model.placeSums();
    model_ = std::make_shared<const Model>(std::move(model));
}

void BatchDynamics::calcAccelerations(const Matrix& q, const Matrix& u, const Matrix& tau,
                                      Matrix& udot) const {
    using detail::lanes::Count;
    const int count = q.ncol();
    for (const auto& [name, given, rows] :
         {std::tuple("q", &q, model_->nq), {"u", &u, model_->nu}, {"tau", &tau, model_->nu}})
        if (given->nrow() != rows || given->ncol() != count)
            detail::failArgument("The {} given to BatchDynamics is {} by {}. Give {} by {}, with a "
                                 "column for each state.",
                                 name, given->nrow(), given->ncol(), rows, count);
    udot.resize(model_->nu, count);
    Passes passes(*model_);
    const auto results = udot.window();
    for (int first = 0; first < count; first += Count) {
        const int used = std::min(Count, count - first);
        const auto gather = [&](const Matrix& matrix, auto& lanes) {
            const auto entries = matrix.window();
            const auto entry = [&](int i, int k) {
                return entries(i, first + std::min(k, used - 1));
            };
            for (int i = 0; auto& lane : lanes) {
                lane = {entry(i, 0), entry(i, 1), entry(i, 2), entry(i, 3)};
                ++i;
            }
        };
        detail::vectorized([&] {
            gather(q, passes.q);
            gather(u, passes.u);
            gather(tau, passes.rates);
            passes.run();
        });
        for (int k = 0; k < used; ++k) {
            Real sum = 0;
            for (int i = 0; const auto& lane : passes.rates)
                sum += results(i++, first + k) = lane.each[k];
            if (!isFinite(sum))
                detail::fail("The accelerations of state {} of a batch are not finite. Look for a "
                             "NaN in its q, u or tau, "
                             "a quaternion of zero, or a singular pose.",
                             first + k);
        }
    }
}

} // namespace carom
