"""Carom, a multibody engine with exact contact. docs/python.md is its manual."""
from ._core import (
    Actuator, BatchDynamics, ComplementarityConditionNSL, DynamicalSystem, DynamicsDerivatives,
    DynamicsSlopes, EqualityConditionNSL, Error, FirstOrderLinearDS, FirstOrderLinearTIR, Interaction, LagrangianDS,
    LagrangianLinearTIDS, LagrangianLinearTIR, LagrangianScleronomousR, LinearModel, MobilizedBody, Mode,
    MultibodySystem, NewtonEulerDS, NewtonEulerR, NewtonImpactFrictionNSL, NewtonImpactNSL, NonSmoothDynamicalSystem,
    NonSmoothLaw, Relation, RelayNSL, Replay, Robot, SecondOrderDS, SolveReport, Stage, State, System, TimeStepper,
    analyzeQuasiStatics, assemble, findEquilibrium, linearize, runDeck, solveElasticContact, solveFriction,
    solveGlobalFriction, solveLcp, solveQp, __version__,
)
from .events import (
    EventHandler, EventReporter, PeriodicEventHandler, PeriodicEventReporter, ScheduledEventHandler,
    ScheduledEventReporter, TriggeredEventHandler, TriggeredEventReporter,
)

__all__ = [
    "Actuator", "BatchDynamics", "ComplementarityConditionNSL", "DynamicalSystem",
    "DynamicsDerivatives", "DynamicsSlopes", "EqualityConditionNSL", "Error", "EventHandler", "EventReporter",
    "FirstOrderLinearDS", "FirstOrderLinearTIR", "Interaction", "LagrangianDS", "LagrangianLinearTIDS",
    "LagrangianLinearTIR", "LagrangianScleronomousR", "LinearModel", "MobilizedBody", "Mode", "MultibodySystem",
    "NewtonEulerDS", "NewtonEulerR", "NewtonImpactFrictionNSL", "NewtonImpactNSL", "NonSmoothDynamicalSystem",
    "NonSmoothLaw", "PeriodicEventHandler", "PeriodicEventReporter", "Relation", "RelayNSL", "Replay", "Robot",
    "ScheduledEventHandler", "ScheduledEventReporter", "SecondOrderDS", "SolveReport", "Stage", "State", "System",
    "TimeStepper", "TriggeredEventHandler", "TriggeredEventReporter", "analyzeQuasiStatics", "assemble",
    "findEquilibrium", "linearize", "runDeck", "solveElasticContact", "solveFriction", "solveGlobalFriction",
    "solveLcp", "solveQp", "__version__",
]
