"""What each of Simbody's examples is given as input, and what of its results is compared."""
from dataclasses import dataclass


@dataclass(frozen=True)
class Printed:
    """The numbers on the lines that match, to a tolerance that is relative above magnitude 1."""
    pattern: str
    tolerance: float


@dataclass(frozen=True)
class Frames:
    """The first 100 q in each frame that the Visualizer gets until a time, to an absolute tolerance."""
    until: float
    tolerance: float


@dataclass(frozen=True)
class Case:
    compared: tuple[Printed | Frames, ...] = ()
    left_out: str = ""  # What is not compared, and why.
    script: str = ""  # As in docs/viewing.md, with semicolons between the lines.


NOT_BUILT = {"ExampleCablePath": "CablePath", "ExampleGeodesic": "Geodesic", "ExampleWrapping": "Geodesic"}
GO_THEN_QUIT = "wait menu 3 1; wait menu 3 3"
MOTOR = "at 1 slider 1 2; at 3 slider 2 5; at 5 menu 1 2"

RANDOM = "everything: it starts from random numbers, and Carom's are not Simbody's"
OPTIMUM = Printed(r"f = .*", 1e-3)  # Each asks for 1e-4 or less.

# The examples choose their integrators' accuracies, mostly 1e-3 for a step. Where both engines take
# the same steps, they agree to rounding. Elsewhere a tolerance is what that accuracy adds up to.
CASES = {
    "BricardMechanism": Case(
        (Frames(0.4, 1e-5),),
        "later times: Simbody then leaves the path that both engines follow at an accuracy of 1e-8"),
    "ChainExample": Case(left_out=RANDOM, script="at 5 key esc"),
    "ConstrainedNumericalDiffOptimization": Case((OPTIMUM,)),
    "ConstrainedOptimization": Case((OPTIMUM,)),
    "Differentiator": Case((Printed(r"^.*err1: .*", 1e-9),)),
    "DzhanibekovEffect": Case((Frames(5, 2e-3),), "later flips, whose times depend on the last digits"),
    "ExampleAmysIKProblem": Case((Printed(r"cost=[^,]*", 1e-4),), "q, which the markers do not determine"),
    "ExampleAssemblerPlayground": Case((Printed(r"^mx=.*", 1e-3),), "q and the run: the markers do not determine q"),
    "ExampleClosedTopologyMechanism": Case(
        (Printed(r"^.*rocker\d=.*", 1e-3),), "the spin of each rod about itself, which assembly does not determine"),
    "ExampleContactPlayground": Case((Frames(0.3, 2e-2),), "later bounces, which are chaotic", GO_THEN_QUIT),
    "ExampleCustomConstraint": Case((Frames(10, 1e-3), Printed(r"^\d+\t.*", 1e-3))),
    "ExampleEventHandler": Case((Frames(100, 5e-2),)),
    "ExampleEventReporter": Case((Frames(100, 1e-9), Printed(r"^[\d.]+\t.*", 1e-5))),
    "ExampleGears": Case((Frames(10, 5e-2),), "later times, as the phases drift at an accuracy of 1e-3"),
    "ExampleIMUTracking": Case((Frames(0, 2e-3), Printed(r"^mx=.*", 1e-5))),
    "ExampleKneeJoint": Case((Frames(1, 1e-4), Printed(r"^t=0\..*", 1e-4)), "later swings, which are chaotic"),
    "ExampleLongPendulum": Case(left_out=RANDOM),
    "ExampleMotor-TorqueLimited-Constraint": Case((Frames(5, 1e-9), Printed(r"^.*(trqNow|deltaU).*", 1e-5)), script=MOTOR),
    "ExampleMotor-TorqueLimited-Controller": Case((Frames(5, 0.1),), script=MOTOR),  # Its accuracy is 0.1.
    "ExampleMotor-TorqueLimited-Motion": Case((Frames(5, 1e-9), Printed(r"^.*(trqNow|deltaU).*", 1e-5)), script=MOTOR),
    "ExampleMotorWithSpeedControl": Case((Frames(5, 1e-2),), script=MOTOR),
    "ExamplePendulum": Case((Frames(1.2, 1e-9), Printed(r"(Reactions @.|F._G)[:=].*", 1e-9))),
    "ExampleSampleAndHold": Case((Frames(100, 1e-9),)),
    "ExampleScissorLift": Case((Frames(0, 5e-3), Frames(10, 0.1))),  # Its accuracy is 0.1.
    "ExampleSimplePlanarMechanism": Case((Frames(5, 1e-6), Frames(10, 1e-2))),
    "ExampleTwoBoxCollide": Case((Frames(2, 2e-3),), "later tumbles, which are chaotic", GO_THEN_QUIT),
    "Gazebo2Simbody": Case((Frames(0.07, 1e-5),), "the rest of the rag doll's fall, which is chaotic at its accuracy of 0.1"),
    "JaredsDude": Case((Frames(5, 1e-2),), script="at 5 key esc"),
    "ParameterConstrainedOptimization": Case(
        (Printed(r"f = \S+ params =( +\S+){15}", 1e-3),), "the last ten parameters, which move the objective by less than 1e-8"),
    "PendulumNoViz": Case((Printed(r"^t=.*", 1e-5),)),
    "Rattleback": Case((Frames(10, 5e-2), Printed(r"E = .*", 1e-3)), script=GO_THEN_QUIT),
    "SimbodyInstallTest": Case((Frames(100, 1e-9),)),
    "SimbodyInstallTestNoViz": Case((Printed(r"^t=.*", 1e-5),)),
    "SimpleDifferentiator": Case((Printed(r"^(exact|approx).*", 1e-12),)),
    "SimpleIntegrator": Case((Printed(r"^ +[\d.]+ +\S+$", 1e-10),)),
    "TaskSpaceControl-Atlas": Case((Frames(1, 1e-3),), script="wait key g; at 1 key esc"),
    "TaskSpaceControl-UR10": Case((Frames(3, 1e-3),), script="wait key g; at 3 key esc"),
    "TheoJansenStrandbeest": Case((Frames(5, 0.1),), script="wait key g; wait key g; at 5 key esc"),  # Its accuracy is 0.1.
    "UnconstrainedNumericalDiffOptimization": Case((OPTIMUM,)),
    "UnconstrainedOptimization": Case((OPTIMUM,)),
    "UserGuide": Case((OPTIMUM,)),
    "UserGuideLimits": Case((OPTIMUM,)),
}
