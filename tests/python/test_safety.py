"""Mistakes are exceptions, and never crashes."""
import gc
import math
import random
import signal
import weakref

import numpy as np
import pytest

import carom


def make_pendulum():
    system = carom.MultibodySystem()
    system.addGravity([5, -9, 0])
    return system, system.addBody("Pin", system.ground, mass=1, outboard=[0, 1, 0])


def start(system, **options):
    stepper = carom.TimeStepper(system, **options)
    stepper.initialize(system.realizeTopology())
    return stepper


def test_bad_input():
    system, bob = make_pendulum()
    state = system.realizeTopology()
    for mistake, kind, words in [
        (lambda: system.addBody("Hinge", bob, mass=1), ValueError, "Hinge.*Pin"),
        (lambda: system.addJointSpring(bob, -1), carom.Error, "stiffness"),
        (lambda: system.addBody("Pin", bob, mass=1, inboard=2 * np.eye(4)), ValueError, "no pose"),
        (lambda: make_pendulum()[0].addJointDamper(bob, 1), ValueError, "another System"),
        (lambda: system.addGravity([0, 1]), ValueError, r"\(2,\).*three"),
        (lambda: system.addGravity([0, None, 1j]), TypeError, "real numbers"),
        (lambda: system.addRobot("missing.urdf"), carom.Error, "missing.urdf"),
        (lambda: bob.setQ(state, [1, 2]), carom.Error, "2"),
        (lambda: state.q.fill(1), ValueError, "read-only"),
        (lambda: state.udot, carom.Error, "Acceleration"),
        (lambda: carom.TimeStepper(system, "MoreauJean"), ValueError, "Give step"),
        (lambda: carom.TimeStepper(system).stepTo(1), carom.Error, "initialize"),
        (lambda: carom.TimeStepper(system).getState(), carom.Error, "."),
        (lambda: carom.solveLcp(np.eye(2), [1, math.nan]), carom.Error, "NaN"),
        (lambda: carom.solveLcp([[-1]], [-1], timeLimit=0.1), carom.Error, "check=False"),
    ]:
        with pytest.raises(kind, match=words):
            mistake()


def test_a_doubtful_robot_warns(tmp_path):
    path = tmp_path / "robot.urdf"
    path.write_text('<robot name="r"><link name="a"><visual><geometry><mesh filename="lost.stl"/></geometry></visual></link></robot>')
    with pytest.warns(UserWarning, match="lost.stl"):
        carom.MultibodySystem().addRobot(path)


@pytest.mark.parametrize("method", ["DormandPrince", "CPodes", "Ida"])
def test_an_exception_passes_through_the_engine(method):
    system, bob = make_pendulum()
    system.addJointForce(bob, lambda state: {}["key"] if state.time > 0.5 else 0)
    with pytest.raises(KeyError, match="key"):
        start(system, method=method).stepTo(1)


def test_callbacks_cannot_pull_the_ground_away():
    for mistake, kind in [(lambda state: system.addBody("Pin", bob, mass=1), carom.Error),
                          (lambda state: bob.setQ(state, 1), TypeError),
                          (lambda state: stepper.stepTo(5), carom.Error)]:
        system, bob = make_pendulum()
        system.reportWhen(lambda state: state.time - 0.5, mistake)
        stepper = start(system)
        with pytest.raises(kind):
            stepper.stepTo(1)


@pytest.mark.parametrize("method", ["DormandPrince", "CPodes", "MoreauJean"])
def test_ctrl_c_stops_a_run_which_can_go_on(method):
    stepper = start(make_pendulum()[0], method=method, step=0.01 if method == "MoreauJean" else None)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        stepper.stepTo(1e7)
    signal.signal(signal.SIGALRM, before)
    end = stepper.getState().time + 1
    assert stepper.stepTo(end).time == end


def test_ctrl_c_within_a_handler_waits_for_the_step():
    system, _ = make_pendulum()
    calls = []
    system.handleEvery(1, lambda state: calls.append(state.time) or (state.time == 2 and signal.raise_signal(signal.SIGINT)))
    stepper = start(system)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        stepper.stepTo(4.5)
    signal.signal(signal.SIGINT, before)
    assert calls == [0, 1, 2]
    stepper.stepTo(4.5)
    assert calls == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("seed", range(40))
def test_any_order_of_deletion(seed, tmp_path):
    def build():
        system, bob = make_pendulum()
        seen = []
        system.reportEvery(0.25, seen.append)
        system.addJointForce(bob, lambda state: -bob.getU(state)[0])
        motor, replay, stepper = system.addActuator(bob), system.recordReplay(tmp_path / "run.html"), start(system)
        state, derivatives = stepper.stepTo(1), carom.DynamicsDerivatives(system, [0, 0, 0])
        graph, ball = carom.NonSmoothDynamicalSystem(), carom.LagrangianLinearTIDS([0], [0], [[1]], fExt=[-1])
        floor = carom.Interaction(carom.NewtonImpactNSL(), carom.LagrangianLinearTIR([[1]]))
        graph.insertDynamicalSystem(ball)
        graph.link(floor, ball)
        scheme = start(graph, method="MoreauJean", step=0.1)
        rest = scheme.stepTo(1)
        return [lambda: system.realizeTopology().time == 0, lambda: len(bob.getQ(state)) == 1, lambda: motor.get(state) == 0,
                lambda: seen[2].copy().time == 0.5, lambda: replay.write(), lambda: stepper.stepTo(2).time == 2,
                lambda: derivatives.ofForwardDynamics(state, [1]).value[0] == pytest.approx(1),
                lambda: graph.realizeTopology().time == 0, lambda: scheme.stepTo(2).time == 2, lambda: rest.copy().time == 1,
                lambda: gives_or_refuses(lambda: ball.getQ(rest)), lambda: gives_or_refuses(lambda: floor.getForce(rest))]

    uses = build()
    random.Random(seed).shuffle(uses)
    while uses:
        assert all(use() for use in uses)
        uses.pop()
        gc.collect(1)


def gives_or_refuses(query):
    """A part of a graph that is gone no longer knows its place in a State."""
    try:
        return len(query()) == 1
    except carom.Error as error:
        return "in no NonSmoothDynamicalSystem" in str(error) or "not linked" in str(error)


def test_a_system_whose_callback_refers_to_it_is_collected():
    def build():
        system, bob = make_pendulum()
        system.reportEvery(1, lambda state: (system.calcEnergy(state), bob))
        return weakref.ref(system)

    gone = build()
    gc.collect()
    assert gone() is None
