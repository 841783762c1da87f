// Siconos' names for shared pointers.
#pragma once

#include "SimTKcommon/Namespaces.h"

#include <memory>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define CAROM_SHARED(Name)                                                                         \
    class Name;                                                                                    \
    namespace SP {                                                                                 \
    using Name = std::shared_ptr<carom::Name>;                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace carom {

CAROM_SHARED(SiconosVector)
CAROM_SHARED(SimpleMatrix)

CAROM_SHARED(DynamicalSystem)
CAROM_SHARED(LagrangianDS)
CAROM_SHARED(LagrangianLinearTIDS)
CAROM_SHARED(NewtonEulerDS)
CAROM_SHARED(FirstOrderNonLinearDS)
CAROM_SHARED(FirstOrderLinearDS)
CAROM_SHARED(FirstOrderLinearTIDS)

CAROM_SHARED(Relation)
CAROM_SHARED(LagrangianLinearTIR)
CAROM_SHARED(LagrangianScleronomousR)
CAROM_SHARED(LagrangianRheonomousR)
CAROM_SHARED(NewtonEulerR)
CAROM_SHARED(NewtonEuler1DR)
CAROM_SHARED(NewtonEuler3DR)
CAROM_SHARED(FirstOrderLinearTIR)
CAROM_SHARED(FirstOrderNonLinearR)

CAROM_SHARED(NonSmoothLaw)
CAROM_SHARED(NewtonImpactNSL)
CAROM_SHARED(NewtonImpactFrictionNSL)
CAROM_SHARED(PoissonImpactNSL)
CAROM_SHARED(PoissonImpactFrictionNSL)
CAROM_SHARED(EqualityConditionNSL)
CAROM_SHARED(ComplementarityConditionNSL)
CAROM_SHARED(RelayNSL)
CAROM_SHARED(PlasticityNSL)
CAROM_SHARED(CohesiveNSL)

CAROM_SHARED(Interaction)
CAROM_SHARED(NonSmoothDynamicalSystem)

CAROM_SHARED(TimeDiscretisation)
CAROM_SHARED(OneStepIntegrator)
CAROM_SHARED(MoreauJeanOSI)
CAROM_SHARED(MoreauJeanDirectProjectionOSI)
CAROM_SHARED(EulerMoreauOSI)
CAROM_SHARED(SchatzmanPaoliOSI)
CAROM_SHARED(D1MinusLinearOSI)
CAROM_SHARED(LsodarOSI)
CAROM_SHARED(SolverOptions)
CAROM_SHARED(OneStepNSProblem)
CAROM_SHARED(LCP)
CAROM_SHARED(MLCP)
CAROM_SHARED(QP)
CAROM_SHARED(Relay)
CAROM_SHARED(FrictionContact)
CAROM_SHARED(GenericMechanical)
CAROM_SHARED(Simulation)
CAROM_SHARED(TimeStepping)
CAROM_SHARED(EventDriven)

using SiconosMatrix = SimpleMatrix;
using TimeSteppingD1Minus = TimeStepping;
namespace SP {
using SiconosMatrix = SimpleMatrix;
using TimeSteppingD1Minus = TimeStepping;
} // namespace SP

} // namespace carom

#undef CAROM_SHARED
