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
    arguments: tuple[str, ...] = ()


NOT_BUILT = {"ExampleCablePath": "CablePath", "ExampleGeodesic": "Geodesic", "ExampleWrapping": "Geodesic"}
GO_THEN_QUIT = "wait menu 3 1; wait menu 3 3"
MOTOR = "at 1 slider 1 2; at 3 slider 2 5; at 5 menu 1 2"

CASES = {
    "ChainExample": Case(script="at 5 key esc"),
    "ExampleContactPlayground": Case(script=GO_THEN_QUIT),
    "ExampleTwoBoxCollide": Case(script=GO_THEN_QUIT),
    "Rattleback": Case(script=GO_THEN_QUIT),
    "JaredsDude": Case(script="at 5 key esc"),
    "TheoJansenStrandbeest": Case(script="wait key g; wait key g; at 5 key esc"),
    "TaskSpaceControl-UR10": Case(script="wait key g; at 3 key esc"),
    "TaskSpaceControl-Atlas": Case(script="wait key g; at 1 key esc"),
    "ExampleMotorWithSpeedControl": Case(script=MOTOR),
    "ExampleMotor-TorqueLimited-Constraint": Case(script=MOTOR),
    "ExampleMotor-TorqueLimited-Controller": Case(script=MOTOR),
    "ExampleMotor-TorqueLimited-Motion": Case(script=MOTOR),
}
