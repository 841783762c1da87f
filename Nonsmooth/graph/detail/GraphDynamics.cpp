#include "Nonsmooth/graph/detail/GraphDynamics.h"

#include <numeric>

namespace carom::detail {

GraphDynamics::GraphDynamics(const Graph& graph, const State& state)
    : nq_(state.getNQ()), speedCount_(state.getNU() + state.getNZ()) {
    const int uStart = graph.getUStart(state), zStart = state.getNU() + graph.getZStart(state);
    ranges_ = {std::pair(uStart, uStart + graph.getNU(state)),
               std::pair(zStart, zStart + graph.getNZ(state))};
    blocks_.reserve(graph.systems().size());
    int largest = 0;
    for (const SP::DynamicalSystem& system : graph.systems()) {
        blocks_.push_back({system.get(), graph.placeOf(state, system->number()),
                           system->coordinateCount(), system->dimension()});
        largest = std::max(largest, system->dimension());
    }
    bySpeed_.resize(blocks_.size());
    std::iota(bySpeed_.begin(), bySpeed_.end(), 0);
    std::ranges::sort(bySpeed_, {}, [this](int b) { return blocks_[b].place.v; });
    scratch_.resize(largest);
}

void GraphDynamics::catchUp() {
    MatrixStamps stamps;
    std::vector<int> varying;
    for (const int b : bySpeed_) {
        const Equation& equation = blocks_[b].system->equation();
        for (const SP::SimpleMatrix* matrix :
             {&equation.mass, &equation.stiffness, &equation.damping})
            stamps.add(*matrix);
        if (equation.massOf) varying.push_back(b);
    }
    varyingSerial_ = 0;
    if (stamps != stamps_ || mass_.weight != 0 ||
        !std::ranges::equal(varying, varying_, {}, {}, &Unfolded::block)) {
        mass_.weight = step_.weight = NaN;
        varying_.clear();
        for (const int b : varying) varying_.push_back({b, {}});
        varyingMasses_.resize(varying_.size());
        copyMatrices();
        makeFactor(0, mass_);
        stamps_ = std::move(stamps);
    }
    listFunctions();
}

void GraphDynamics::listFunctions() {
    constantForces_.clear();
    withFunctions_.clear();
    isLinear_ = varying_.empty();
    for (int b = 0; const SystemBlock& block : blocks_) {
        const Equation& equation = block.system->equation();
        const bool isNonlinear = block.isRigid() || equation.internal || equation.gyroscopic;
        if (equation.force)
            constantForces_.push_back(
                {equation.force.get(), block.place.v, block.isRigid() ? 3 : block.nv, b});
        if (isNonlinear || equation.forceOf) withFunctions_.push_back(b);
        isLinear_ = isLinear_ && !isNonlinear;
        ++b;
    }
}

void GraphDynamics::copyMatrices() {
    massRows_.clear();
    forceRows_.clear();
    SparseRows M, K, C;
    for (const int b : bySpeed_) {
        const auto& [system, place, nq, nv] = blocks_[b];
        const Equation& equation = system->equation();
        copyRows(equation.massOf ? nullptr : equation.mass, nv, nv, nq > 0 ? "mass" : "M", *system,
                 M);
        copyRows(equation.stiffness, nv, nv, "stiffness", *system, K);
        copyRows(equation.damping, nv, nv, nq > 0 ? "damping" : "A", *system, C);
        massRows_.padTo(place.v);
        forceRows_.padTo(place.v);
        for (int i = 0; i < nv; ++i) {
            if (equation.mass && !equation.massOf && nq > 0 && !(equation.mass->getValue(i, i) > 0))
                failArgument("Entry ({}, {}) of the mass of {} is {}. Give every speed a positive "
                             "mass or inertia.",
                             i, i, system->describe(), Shown{equation.mass->getValue(i, i)});
            if (!equation.mass && !equation.massOf) massRows_.add(place.v + i, 1);
            massRows_.add(M[i], 1, place.v);
            massRows_.endRow();
            forceRows_.add(K[i], -1, place.q);
            forceRows_.add(C[i], nq > 0 ? -1 : 1, nq_ + place.v);
            forceRows_.endRow();
        }
    }
    massRows_.padTo(speedCount_);
    forceRows_.padTo(speedCount_);
}

void GraphDynamics::makeFactor(Real weight, Factor& factor) {
    factor.weight = NaN;
    factor.inverse.clear();
    factor.large.clear();
    SparseRows A;
    RowSum sum;
    sum.reserve(scratch_.size());
    BlockFactor own;
    for (const int b : bySpeed_) {
        const auto& [system, place, nq, nv] = blocks_[b];
        if (system->equation().massOf) continue;
        A.clear();
        for (int i = place.v; i < place.v + nv; ++i) {
            for (const auto [index, value] : massRows_[i]) sum.add(index - place.v, value);
            for (const auto [index, value] : forceRows_[i])
                if (index < nq_) sum.add(index - place.q, -weight * weight * value);
                else sum.add(index - nq_ - place.v, -weight * value);
            sum.moveTo(A);
        }
        if (!own.factor(A)) {
            if (weight == 0)
                failArgument("The mass matrix of {} is singular. Give one that can be inverted.",
                             system->describe());
            fail("The iteration matrix of {} is singular where theta times the step is {}. Shorten "
                 "the step.",
                 system->describe(), Shown{weight});
        }
        factor.inverse.padTo(place.v);
        for (int i = 0; i < own.inverse().size(); ++i) {
            factor.inverse.add(own.inverse()[i], 1, place.v);
            factor.inverse.endRow();
        }
        if (own.inverse().isEmpty()) factor.large.push_back({b, std::exchange(own, {})});
    }
    factor.inverse.padTo(speedCount_);
    factor.columns.transpose(factor.inverse, speedCount_);
    factor.weight = weight;
    factor.stamp = ++lastStamp_;
}

void GraphDynamics::realizeVaryingMasses(const GraphPoint& at) {
    if (varyingSerial_ == at.serial) return;
    varyingSerial_ = 0;
    for (std::size_t k = 0; k < varying_.size(); ++k) {
        const auto& [system, place, nq, nv] = blocks_[varying_[k].block];
        Matrix& M = varyingMasses_[k];
        M.resize(nv, nv);
        M.setToZero();
        system->equation().massOf(Vector(nq, const_cast<Real*>(at.q + place.q), true), M);
        if (M.nrow() != nv || M.ncol() != nv || !varying_[k].factor.factorDefinite(M))
            fail("The mass function of {} gives a matrix at t = {} that is NaN, of the wrong size, "
                 "or not positive "
                 "definite. Fill in all of its {} by {} entries.",
                 system->describe(), Shown{at.time}, nv, nv);
    }
    varyingSerial_ = at.serial;
}

void GraphDynamics::calcForces(const GraphPoint& at, Real* forces) {
    if (forceRows_.entries().empty()) std::fill_n(forces, speedCount_, 0.0);
    else forceRows_.multiply(at.q, forces, 0, speedCount_);
    for (const auto& [values, start, size, block] : constantForces_) {
        requireLength(*values, size, "external force", *blocks_[block].system);
        for (int i = 0; i < size; ++i) forces[start + i] += values->data()[i];
    }
    for (const int b : withFunctions_) addNonlinearForces(blocks_[b], at, scratch_, forces);
}

void GraphDynamics::addMassTimes(const GraphPoint& at, Real factor, const Real* x, Real* sum) {
    for (int i = 0; i < speedCount_; ++i) sum[i] += factor * dotRow(massRows_[i], x);
    realizeVaryingMasses(at);
    for (std::size_t k = 0; k < varying_.size(); ++k) {
        const SystemBlock& block = blocks_[varying_[k].block];
        for (int j = 0; j < block.nv; ++j)
            for (int i = 0; i < block.nv; ++i)
                sum[block.place.v + i] += factor * varyingMasses_[k](i, j) * x[block.place.v + j];
    }
}

void GraphDynamics::solve(const Real* b, Real* x) const {
    for (const auto& [begin, end] : ranges_) current_->inverse.multiply(b, x, begin, end);
    if (!current_->large.empty() || !varying_.empty()) solveUnfolded(b, x);
}

[[gnu::noinline]] void GraphDynamics::solveUnfolded(const Real* b, Real* x) const {
    const auto solveBlock = [&](const Unfolded& one) {
        const SystemBlock& block = blocks_[one.block];
        one.factor.solve(b + block.place.v, x + block.place.v, block.nv);
    };
    for (const Unfolded& one : current_->large) solveBlock(one);
    for (const Unfolded& one : varying_) solveBlock(one);
}

void GraphDynamics::addResponse(SparseRow b, RowSum& sum) const {
    const auto endOf = [this](const Unfolded& one) {
        return blocks_[one.block].place.v + blocks_[one.block].nv;
    };
    // The entries of one system are next to each other.
    const Unfolded* done = nullptr;
    for (const auto [index, value] : b) {
        const SparseRow column = current_->columns[index];
        sum.add(column, value);
        if (!column.empty()) continue;
        for (const std::vector<Unfolded>* list : {&current_->large, &varying_}) {
            const auto found = std::ranges::upper_bound(*list, index, {}, endOf);
            if (found == list->end() || blocks_[found->block].place.v > index ||
                std::exchange(done, &*found) == &*found)
                continue;
            found->factor.addResponse(b, blocks_[found->block].place.v, blocks_[found->block].nv,
                                      sum);
        }
    }
}

} // namespace carom::detail
