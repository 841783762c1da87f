"""The package against closed forms."""
import ast
import html
import math
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from pytest import approx

import carom

G = 9.81
EXAMPLES = Path(__file__).parents[2] / "examples"


def run(system, end, state=None, **options):
    stepper = carom.TimeStepper(system, **options)
    stepper.initialize(state or system.realizeTopology())
    return stepper.stepTo(end)


def output_of(example, capsys):
    runpy.run_path(str(EXAMPLES / "python" / example))
    return np.loadtxt(capsys.readouterr().out.splitlines())


def make_oscillator():
    system = carom.MultibodySystem()
    block = system.addBody("Slider", system.ground, mass=2)
    system.addGravity([G, 0, 0])
    system.addJointSpring(block, 50)
    system.addJointDamper(block, 2)
    return system, block


def test_pendulum(capsys):
    angle = 0.408921489312  # By Jacobi's elliptic functions.
    assert output_of("pendulum.py", capsys)[-1] == approx([10, math.sin(angle), -math.cos(angle)], abs=2e-6)


def test_bounce(capsys):
    times, speeds = output_of("bounce.py", capsys).T
    assert speeds == approx(math.sqrt(2 * G) * 0.8 ** np.arange(1, 10), abs=2e-6)
    assert np.diff(times) == approx(2 * speeds[:-1] / G, abs=4e-6)


def test_scheduled_handlers_and_reporters():
    class Kick(carom.ScheduledEventHandler):
        def getNextEventTime(self, state, includeCurrentTime):
            return 1 if state.time < 1 else math.inf

        def handleEvent(self, state):
            state.u = [2]

    class Stop(carom.PeriodicEventHandler):
        def handleEvent(self, state):
            return state.q[0] > 3.9  # NumPy has a bool of its own.

    class Passing(carom.TriggeredEventReporter):
        def getValue(self, state):
            return state.q[0] - 1

        def handleEvent(self, state):
            self.time = state.time

    system, passing = carom.MultibodySystem(), Passing()
    system.addBody("Slider", system.ground, mass=1)
    system.addEventHandler(Kick())
    system.addEventHandler(Stop(1.5))
    system.addEventReporter(passing)
    last = run(system, 10)
    assert (last.time, last.q[0], passing.time) == approx((3, 4, 1.5))


@pytest.mark.parametrize("method", ["DormandPrince", "RungeKuttaMerson", "Verlet", "CPodes", "Ida", "Hem5"])
def test_a_force_from_python(method):
    system = carom.MultibodySystem()
    block = system.addBody("Slider", system.ground, mass=1)
    system.addJointForce(block, lambda state: -state.q[0])
    system.addStationForce(block, [0, 0, 0], lambda state: [1, 0, 0])
    assert run(system, 2, method=method, accuracy=1e-8).q[0] == approx(1 - math.cos(2), abs=1e-4)


def test_a_box_slides_as_far_as_coulomb_says():
    system = carom.MultibodySystem()
    system.addGravity([0, 0, -G])
    box = system.addBody("Free", system.ground, mass=1, inertia=np.eye(3) / 10, inboard=[0, 0, 0.05])
    system.addBox(box, [1, 1, 0.1], friction=0.5)
    system.addFloor(friction=0.5)
    state = system.realizeTopology()
    box.setU(state, [0, 0, 0, 2, 0, 0])
    assert box.getBodyTransform(run(system, 1, state, method="RigidContact", step=1e-3))[:3, 3] == approx([4 / G, 0, 0.05], abs=1e-4)


def test_a_robot_and_its_derivatives():
    system = carom.MultibodySystem()
    arm = system.addRobot(EXAMPLES / "robots" / "arm.urdf", laws="none")
    assert arm.getJointNames() == ["turn", "shoulder", "elbow"]
    state = system.realizeTopology()
    arm.setPosition(state, "shoulder", 0.5)
    slopes = carom.DynamicsDerivatives(system, [0, 0, -G]).ofInverseDynamics(state, np.zeros(3))
    assert arm.findLinkPose(state, "hand")[:3, 3] == approx([0.8 * math.sin(0.5), 0, 0.1 + 0.8 * math.cos(0.5)])
    assert (slopes.value[1], slopes.byQ[1, 1]) == approx((-G * math.sin(0.5), -G * math.cos(0.5)))
    udot = carom.BatchDynamics(system, [0, 0, -G]).calcAccelerations(state.q[:, None], np.zeros((3, 1)), slopes.value[:, None])
    assert udot == approx(np.zeros((3, 1)), abs=1e-10)


def test_statics_modes_and_response():
    system, block = make_oscillator()
    motor = system.addActuator(block)
    state = system.realizeTopology()
    carom.findEquilibrium(system, state)
    assert state.q[0] == approx(2 * G / 50)
    model = carom.linearize(system, state, [motor.set], [lambda own: own.q[0]])
    [mode] = model.findModes()
    assert (mode.naturalFrequency, mode.dampingRatio) == approx((5 / math.tau, 0.1))
    gain, phase = model.calcFrequencyResponse(5 / math.tau)
    assert (gain[0, 0], phase[0, 0]) == approx((0.1, -math.pi / 2))


def test_a_deck(tmp_path):
    deck = tmp_path / "deck.xml"
    deck.write_text('<MultiBodySystem><Simulate analysis_type="Transient" end_time="1" num_step="4"/>'
                    '<Simulate analysis_type="Linear"/></MultiBodySystem>')
    system, _ = make_oscillator()
    seen = []
    [model] = carom.runDeck(deck, system, system.realizeTopology(), seen.append)
    assert [state.time for state in seen[:5]] == approx([0, 0.25, 0.5, 0.75, 1])
    assert model.A == approx(np.array([[0, 1], [-25, -1]]))


@pytest.mark.parametrize("is_linear", [True, False])
def test_a_ball_comes_to_rest_in_a_graph(is_linear):
    if is_linear:
        ball = carom.LagrangianLinearTIDS([1], [0], scipy.sparse.csr_array([[2.0]]), fExt=[-2 * G])
        relation = carom.LagrangianLinearTIR([[1]])
    else:
        ball = carom.LagrangianDS([1], [0], lambda q: [[2]], lambda t, q, v: [2 * G])
        relation = carom.LagrangianScleronomousR(lambda q: q, lambda q: [[1]])
    floor = carom.Interaction(carom.NewtonImpactNSL(0.5), relation)
    graph = carom.NonSmoothDynamicalSystem()
    graph.insertDynamicalSystem(ball)
    graph.link(floor, ball)
    last = run(graph, 2, method="MoreauJean", step=1e-3)
    assert ball.getQ(last) == approx([0], abs=1e-4)
    assert floor.getForce(last) == approx([2 * G])


def test_a_relay_holds_its_system_at_zero():
    graph, plant = carom.NonSmoothDynamicalSystem(), carom.FirstOrderLinearDS([1], b=[0.5])
    graph.insertDynamicalSystem(plant)
    graph.link(carom.Interaction(carom.RelayNSL(1), carom.FirstOrderLinearTIR([[1]], [[1]])), plant)
    assert [plant.getX(run(graph, end, method="MoreauJean", step=0.01))[0] for end in (1, 3)] == approx([0.5, 0], abs=1e-8)


@pytest.mark.parametrize("storage", [np.array, scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.coo_array])
@pytest.mark.parametrize("seed", range(3))
def test_solvers_agree_with_least_squares(storage, seed):
    random = np.random.default_rng(seed)
    A, b = random.normal(size=(20, 9)), random.normal(size=20)
    M, q, expected = storage(A.T @ A), -A.T @ b, approx(scipy.optimize.nnls(A, b)[0], abs=1e-6)
    assert carom.solveLcp(M, q).solution == expected
    assert carom.solveQp(M, q, lower=np.zeros(9)).solution == expected
    assert carom.solveElasticContact(M, -q, storage(np.eye(9)), np.zeros(9)).solution == expected


def test_friction_slides():
    assert carom.solveFriction(3, np.eye(3), [-1, 2, 0], [0.3]).solution == approx([1, -0.3, 0], abs=1e-7)
    assert carom.solveGlobalFriction(2, np.eye(2), np.eye(2), [-1, 2], [0, 0], [0.3]).solution == approx([1, -0.3], abs=1e-7)


def test_a_notebook_gets_the_whole_page(tmp_path):
    system, _ = make_oscillator()
    replay = system.recordReplay(tmp_path / "run.html")
    run(system, 1)
    frame = replay._repr_html_()
    assert html.unescape(frame.split('srcdoc="')[1].split('"')[0]) == (tmp_path / "run.html").read_text()
    assert "allow-scripts" in frame and len(frame) > 500_000


def test_the_stubs_name_what_the_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    def parameters(node):
        return [argument.arg for argument in node.args.args + node.args.kwonlyargs]

    stubs = ast.parse((Path(carom.__file__).parent / "_core.pyi").read_text()).body
    named = {node.name: node for node in stubs if isinstance(node, (ast.ClassDef, ast.FunctionDef))}
    assert public(named) == public(dir(carom._core)) <= set(carom.__all__)
    for name in public(named) - {"Stage"}:
        own, node = getattr(carom, name), named[name]
        functions = [(own, node)]
        if isinstance(node, ast.ClassDef):
            members = [member for member in node.body if not isinstance(member, ast.Expr)]
            assert public(getattr(member, "name", None) or member.target.id for member in members) == public(vars(own)), name
            functions = [(getattr(own, member.name), member) for member in members
                         if isinstance(member, ast.FunctionDef) and not member.decorator_list]
        for function, stub in functions:
            assert re.findall(r"[( ](\w+): ", function.__doc__.split(" -> ")[0]) == parameters(stub)
