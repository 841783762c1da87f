// Products with the N of qdot = N(q) u.
#include "Simbody/operators/detail/Operands.h"

namespace SimTK::inline carom_abi {

using carom::detail::Instant;
using carom::detail::RateMap;

namespace {

void multiplyByMap(const SimbodyMatterSubsystem& matter, const State& state, RateMap map,
                   const Vector& in, Vector& out) {
    const auto at =
        Instant::of(matter, state, map.kind == RateMap::NDot ? Stage::Velocity : Stage::Position,
                    "A product with N");
    carom::detail::OperatorScratch& scratch = at.cache.scratch;
    const Real* const given =
        carom::detail::readOperand(in, map.givesQ() ? at.tree.nu : at.tree.nq,
                                   "The vector given to multiplyByN, NInv or NDot", scratch.speeds);
    scratch.coordinates.resize(map.givesQ() ? at.tree.nq : at.tree.nu);
    multiplyByRateMap(at.tree, at.q, at.u, map, given, scratch.coordinates.data());
    carom::detail::writeResult(scratch.coordinates, out);
}

} // namespace

void SimbodyMatterSubsystem::multiplyByN(const State& state, bool transpose, const Vector& in,
                                         Vector& out) const {
    multiplyByMap(*this, state, {RateMap::N, transpose}, in, out);
}
void SimbodyMatterSubsystem::multiplyByNInv(const State& state, bool transpose, const Vector& in,
                                            Vector& out) const {
    multiplyByMap(*this, state, {RateMap::NInv, transpose}, in, out);
}
void SimbodyMatterSubsystem::multiplyByNDot(const State& state, bool transpose, const Vector& in,
                                            Vector& out) const {
    multiplyByMap(*this, state, {RateMap::NDot, transpose}, in, out);
}

void SimbodyMatterSubsystem::calcQDotDot(const State& state, const Vector& udot,
                                         Vector& qdotdot) const {
    const auto at =
        Instant::of(*this, state, Stage::Velocity, "SimbodyMatterSubsystem::calcQDotDot");
    std::vector<Real>& result = at.cache.scratch.coordinates;
    result.resize(at.tree.nq);
    carom::detail::calcQDotDot(
        at.tree, at.q, at.u, readSpeeds(at, udot, "The udot given to calcQDotDot"), result.data());
    carom::detail::writeResult(result, qdotdot);
}

} // namespace SimTK::inline carom_abi
