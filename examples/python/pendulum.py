"""A pendulum swings for ten seconds, and a reporter prints where it is."""
import math

import carom


class PositionReporter(carom.PeriodicEventReporter):
    def __init__(self, body: carom.MobilizedBody) -> None:
        super().__init__(interval=1)
        self.body = body

    def handleEvent(self, state: carom.State) -> None:
        x, y, _ = self.body.findStationLocationInGround(state)
        print(f"{state.time:5.1f} {x:9.6f} {y:9.6f}")


system = carom.MultibodySystem()
system.addGravity([0, -9.81, 0])
bob = system.addBody("Pin", system.ground, mass=1, outboard=[0, 1, 0])
system.addEventReporter(PositionReporter(bob))

start = system.realizeTopology()
bob.setQ(start, math.pi / 5)
stepper = carom.TimeStepper(system, accuracy=1e-9)
stepper.initialize(start)
stepper.stepTo(10)
