#include "Simbody/constraints/ConstraintElement.h"

#include "SimTKcommon/errors/detail/Fail.h"
#include "Simbody/system/detail/Instant.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace carom {

namespace {

int findCommonAncestor(const detail::Mobilizer* a, const detail::Mobilizer* b) {
    while (a != b) {
        if (a->level() > b->level()) a = a->parent();
        else b = b->parent();
    }
    return a->index();
}

} // namespace

Real ConstrainedMotion::getUDot(MobilizedBodyIndex body, int which) const {
    return udot ? udot[at.tree.joints[body].u + which] : 0;
}

Real ConstrainedMotion::getQDotDot(MobilizedBodyIndex body, int which) const {
    const detail::Joint& joint = at.tree.joints[body];
    if (!joint.isMapped()) return getUDot(body, which);
    return calcQDotDot(joint, at.q.from(joint.q), at.u + joint.u,
                       udot ? udot + joint.u : nullptr)[which];
}

void ConstraintRows::addOnCoordinate(int row, ConstrainedMobilizerIndex mobilizer, int which,
                                     Real derivative) {
    const detail::Joint& joint = at_->tree.joints[element_->structure().mobilizers[mobilizer]];
    if (!joint.isMapped()) {
        onSpeed(row, mobilizer, which) += derivative;
        return;
    }
    Vec7 onCoordinates(0);
    Vec6 onSpeeds(0);
    onCoordinates[which] = derivative;
    multiplyByRateMap(joint, at_->q.from(joint.q), at_->u + joint.u, {detail::RateMap::N, true},
                      &onCoordinates[0], &onSpeeds[0]);
    onSpeeds_[mobilizer * rowCount_ + row] += onSpeeds;
}

ConstraintElement::ConstraintElement(const SimbodyMatterSubsystem& matter,
                                     const EquationCounts& counts)
    : matter_(const_cast<detail::Matter*>(&detail::Matter::of(matter))) {
    setEquationCounts(counts);
}

void ConstraintElement::setEquationCounts(const EquationCounts& counts) {
    if (std::min({counts.position, counts.velocity, counts.acceleration}) < 0)
        detail::failArgument(
            "A constraint cannot have {}, {} and {} equations. Give counts that are not negative.",
            counts.position, counts.velocity, counts.acceleration);
    updStructure().counts = counts;
}

int ConstraintElement::addTo(std::vector<int>& bodies, const MobilizedBody& body) {
    if (&body.mobilizer().matter() != matter_)
        detail::failArgument(
            "A constraint was given {} of another System. Give it bodies of its own.",
            body.mobilizer().describe());
    const int index = body.getMobilizedBodyIndex();
    const auto place = std::ranges::find(bodies, index) - bodies.begin();
    if (place == std::ssize(bodies)) bodies.push_back(index);
    return static_cast<int>(place);
}

ConstrainedBodyIndex ConstraintElement::addConstrainedBody(const MobilizedBody& body) {
    ConstraintStructure& own = updStructure();
    const int place = addTo(own.bodies, body);
    own.ancestor =
        own.bodies.size() == 1
            ? own.bodies[0]
            : findCommonAncestor(matter_->mobilizers()[own.ancestor].get(), &body.mobilizer());
    return ConstrainedBodyIndex(place);
}

ConstrainedMobilizerIndex ConstraintElement::addConstrainedMobilizer(const MobilizedBody& body) {
    return ConstrainedMobilizerIndex(addTo(updStructure().mobilizers, body));
}

MobilizedBodyIndex
ConstraintElement::getMobilizedBodyIndexOfConstrainedBody(ConstrainedBodyIndex index) const {
    detail::requireIndex("A constrained body", index, std::ssize(structure_.bodies));
    return MobilizedBodyIndex(structure_.bodies[index]);
}

MobilizedBodyIndex ConstraintElement::getMobilizedBodyIndexOfConstrainedMobilizer(
    ConstrainedMobilizerIndex index) const {
    detail::requireIndex("A constrained mobilizer", index, std::ssize(structure_.mobilizers));
    return MobilizedBodyIndex(structure_.mobilizers[index]);
}

const SimbodyMatterSubsystem& ConstraintElement::getMatterSubsystem() const {
    return matter_->handle();
}

const Constraint& ConstraintElement::getConstraint() const {
    if (handle_.isEmptyHandle())
        detail::fail(
            "The constraint element {} is not part of a model. Give it to a Constraint first.",
            getTypeName());
    return handle_;
}

void ConstraintElement::invalidateTopologyCache() const {
    matter_->invalidateSubsystemTopologyCache();
}

ConstraintStructure& ConstraintElement::updStructure() {
    if (index_.isValid()) invalidateTopologyCache();
    return structure_;
}

std::string ConstraintElement::describe() const {
    const std::vector<int>& bodies =
        structure_.bodies.empty() ? structure_.mobilizers : structure_.bodies;
    return fmt::format(
        "constraint {} ({}, on {} {})",
        index_.isValid() ? int(index_) : static_cast<int>(matter_->constraints().size()),
        getTypeName(), bodies.size() == 1 ? "body" : "bodies", fmt::join(bodies, " and "));
}

} // namespace carom
