// The slopes of the equations of motion in the independent coordinates: exact ones where the model
// has them, and otherwise central differences.
#include "Simbody/analyses/Linearization.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/analyses/Transient.h"
#include "Simmath/dae/detail/Partition.h"
#include "Simmath/integrators/detail/NonsmoothModel.h"

#include <numeric>

namespace carom {

namespace {

class Linearizer {
public:
    Linearizer(const MultibodySystem& system, const State& state,
               const std::vector<LinearOutput>& outputs)
        : system_(&system), outputs_(&outputs), base_(assembled(system, state)),
          equations_(system, base_, "linearize"), partition_(equations_) {
        equations_.chooseRows(base_);
        partition_.choose(base_);
        for (int i = 0; i < base_.getNU(); ++i) {
            if (equations_.structure.isFree[i] == 0) continue;
            if (!partition_.isDependent(i, Stage::Position)) model_.moves.push_back(i);
            if (!partition_.isDependent(i, Stage::Velocity)) model_.speeds.push_back(i);
        }
        model_.zs.resize(base_.getNZ());
        std::iota(model_.zs.begin(), model_.zs.end(), 0);
    }

    LinearModel run(const std::vector<LinearInput>& inputs) {
        const int n = stateCount(), inputCount = static_cast<int>(inputs.size());
        Matrix slopes(n + outputCount() + base_.getNU(), n + inputCount);
        centre_ = respond([](State&, Real) {}, 0);
        Matrix byQ, byU;
        const bool isExact =
            DaeModel::of(*system_, "linearize").findAccelerationSlopes(probe_, byQ, byU);
        if (!isExact || outputCount() > 0) differentiateByStates(slopes);
        if (isExact) placeExactSlopes(byQ, byU, slopes);
        for (int k = 0; k < inputCount; ++k)
            slopes(n + k) = differentiate(InputIncrement, inputs[k], fmt::format("input {}", k));
        return cutUp(slopes);
    }

private:
    static constexpr Real Increment = 1e-5;
    static constexpr Real InputIncrement = 1e-3; // Most inputs act linearly, and are of any size.

    /// Such a model's x is all of q and u.
    void placeExactSlopes(const Matrix& byQ, const Matrix& byU, Matrix& slopes) const {
        const int n = byQ.nrow(), firstMove = 2 * n + outputCount();
        for (int j = 0; j < n; ++j)
            for (int i = 0; i < n; ++i) {
                slopes(i, j) = slopes(firstMove + i, n + j) = 0;
                slopes(i, n + j) = slopes(firstMove + i, j) = i == j ? 1 : 0;
                slopes(n + i, j) = byQ(i, j);
                slopes(n + i, n + j) = byU(i, j);
            }
    }

    void differentiateByStates(Matrix& slopes) {
        const auto nameOf = [&](int y) { return system_->describeVariable(base_, y); };
        int column = 0;
        for (const int i : model_.moves) {
            const auto moveAlong = [&](State& state, Real amount) {
                Vector move(base_.getNU(), 0.0), change;
                move[i] = amount;
                system_->multiplyByN(base_, move, change);
                state.updQ() += change;
            };
            slopes(column++) =
                differentiate(Increment * std::min(1.0, system_->getDefaultLengthScale()),
                              moveAlong, "a move along " + nameOf(base_.getUStart() + i));
        }
        const auto differentiateVariable = [&](int i) {
            return differentiate(
                Increment * std::max(1.0, std::abs(base_.getY()[i])),
                [i](State& state, Real amount) { state.updY()[i] += amount; }, nameOf(i));
        };
        for (const int i : model_.speeds)
            slopes(column++) = differentiateVariable(base_.getUStart() + i);
        for (const int i : model_.zs)
            slopes(column++) = differentiateVariable(base_.getZStart() + i);
    }

    static State assembled(const MultibodySystem& system, State state) {
        assemble(system, state);
        return state;
    }
    int stateCount() const {
        return static_cast<int>(model_.moves.size() + model_.speeds.size() + model_.zs.size());
    }
    int outputCount() const { return static_cast<int>(outputs_->size()); }

    /// A stiff contact may open within the increment. The slopes on the two sides then differ, and
    /// it is shortened until they agree, or round-off takes over.
    Vector differentiate(Real increment, const LinearInput& change, const std::string& name) {
        constexpr int MostTries = 8;
        constexpr Real Agreement = 1e-4, Kink = 0.05, Negligible = 1e-8;
        Vector best;
        Real leastGap = Infinity;
        for (int count = 0; count < MostTries; ++count, increment /= 10) {
            const Vector ahead = (respond(change, increment) - centre_) / increment,
                         behind = (centre_ - respond(change, -increment)) / increment;
            if (!ahead.isFinite() || !behind.isFinite()) continue;
            const Real gap = (ahead - behind).normInf();
            if (gap > 3 * leastGap) break;
            if (gap < leastGap) best = (ahead + behind) / 2;
            leastGap = std::min(gap, leastGap);
            if (gap <= Agreement * best.normInf() + Negligible) break;
        }
        if (!(leastGap <= Kink * best.normInf() + Negligible * (1 + centre_.normInf())))
            detail::fail(
                "At t = {} the model has no derivative with respect to {}: its slopes on the "
                "two sides differ by {}. Linearize where no contact is about to open or "
                "close, and every output is finite.",
                detail::Shown{base_.getTime()}, name, detail::Shown{leastGap});
        return best;
    }

    /// xdot, then the outputs, then the moves from the base along all the speeds.
    Vector respond(const LinearInput& change, Real amount) {
        probe_ = base_;
        system_->realize(probe_, Stage::Velocity);
        change(probe_, amount);
        partition_.solve(probe_, 0);
        system_->realize(probe_, Stage::Acceleration);

        Vector response(stateCount() + outputCount() + base_.getNU()), rates, moves;
        system_->multiplyByNPInv(base_, probe_.getQDot(), rates);
        system_->multiplyByNPInv(base_, probe_.getQ() - base_.getQ(), moves);
        int row = 0;
        for (const int i : model_.moves) response[row++] = rates[i];
        for (const int i : model_.speeds) response[row++] = probe_.getUDot()[i];
        for (const int i : model_.zs) response[row++] = probe_.getZDot()[i];
        for (const LinearOutput& output : *outputs_) response[row++] = output(probe_);
        response(row, moves.size()) = moves;
        return response;
    }

    /// A z on which nothing depends, such as the energy that a bushing has dissipated, is left out.
    LinearModel cutUp(const Matrix& slopes) {
        const int all = stateCount(), firstZ = all - base_.getNZ();
        std::erase_if(model_.zs, [&](int z) { return slopes(firstZ + z).normInf() == 0; });
        const auto range = [](int first, int count) {
            std::vector<int> indices(count);
            std::iota(indices.begin(), indices.end(), first);
            return indices;
        };
        const auto pick = [&](const std::vector<int>& rows, const std::vector<int>& columns) {
            Matrix block(static_cast<int>(rows.size()), static_cast<int>(columns.size()));
            for (int j = 0; j < block.ncol(); ++j)
                for (int i = 0; i < block.nrow(); ++i) block(i, j) = slopes(rows[i], columns[j]);
            return block;
        };
        std::vector<int> states = range(0, firstZ);
        for (const int z : model_.zs) states.push_back(firstZ + z);
        const std::vector<int> inputs = range(all, slopes.ncol() - all),
                               outputs = range(all, outputCount());
        model_.A = pick(states, states);
        model_.B = pick(states, inputs);
        model_.C = pick(outputs, states);
        model_.D = pick(outputs, inputs);
        model_.allMoves = pick(range(all + outputCount(), base_.getNU()), states);
        return model_;
    }

    const MultibodySystem* system_;
    const std::vector<LinearOutput>* outputs_;
    State base_;
    State probe_;
    Vector centre_; // The response to no change.
    detail::DaeEquations equations_;
    detail::Partition partition_;
    LinearModel model_;
};

} // namespace

LinearModel linearize(const MultibodySystem& system, const State& state,
                      const std::vector<LinearInput>& inputs,
                      const std::vector<LinearOutput>& outputs) {
    if (detail::NonsmoothModel::of(system))
        detail::failArgument("A model with contacts or other nonsmooth laws has no linearization. "
                             "Use constraints or compliant contact in their place.");
    const auto isEmpty = [](const auto& function) { return !function; };
    if (std::ranges::any_of(inputs, isEmpty) || std::ranges::any_of(outputs, isEmpty))
        detail::failArgument("An input or output given to linearize is empty. Pass a function.");
    return Linearizer(system, state, outputs).run(inputs);
}

} // namespace carom
