// What forces, constraints, motions and users' mobilizers have in common.
#pragma once

#include "SimTKcommon/geometry/DecorativeGeometry.h"
#include "SimTKcommon/state/State.h"

namespace carom {

/// A part of a model that is told of each stage as it is realized, so that it can keep variables
/// and results in the State.
class StagedElement {
public:
    virtual ~StagedElement() = default;

    virtual void realizeTopology(State&) const {}
    virtual void realizeModel(State&) const {}
    virtual void realizeInstance(const State&) const {}
    virtual void realizeTime(const State&) const {}
    virtual void realizePosition(const State&) const {}
    virtual void realizeVelocity(const State&) const {}
    virtual void realizeDynamics(const State&) const {}
    virtual void realizeAcceleration(const State&) const {}
    virtual void realizeReport(const State&) const {}
    virtual void calcDecorativeGeometryAndAppend(const State&, Stage,
                                                 Array_<DecorativeGeometry>&) const {}

    /// False spares the element the calls from realizeTime on, when they do nothing.
    virtual bool needsRealizeCalls() const { return true; }
    /// For error messages.
    virtual std::string getTypeName() const { return detail::typeName(typeid(*this)); }
};

} // namespace carom
