"""A ball bounces on a floor. A witness function finds each impact, and a handler turns the ball back."""
import carom


class Bounce(carom.TriggeredEventHandler):
    direction = "falling"

    def __init__(self, ball: carom.MobilizedBody, restitution: float) -> None:
        self.ball = ball
        self.restitution = restitution

    def getValue(self, state: carom.State) -> float:
        return float(self.ball.getQ(state)[0])

    def handleEvent(self, state: carom.State) -> None:
        self.ball.setU(state, -self.restitution * self.ball.getU(state))
        print(f"{state.time:9.6f} {self.ball.getU(state)[0]:9.6f}")


system = carom.MultibodySystem()
system.addGravity([-9.81, 0, 0])  # A slider moves along x, so x is up.
ball = system.addBody("Slider", system.ground, mass=1)
system.addEventHandler(Bounce(ball, 0.8))

start = system.realizeTopology()
ball.setQ(start, 1)
stepper = carom.TimeStepper(system)
stepper.initialize(start)
stepper.stepTo(3.5)
