// Everything that Carom has of Simbody's interface.
#pragma once

#include "SimTKmath.h"
#include "Simbody/forces/BodyForces.h"
#include "Simbody/forces/DiscreteForces.h"
#include "Simbody/forces/Gravity.h"
#include "Simbody/forces/LinearBushing.h"
#include "Simbody/forces/MobilityForces.h"
#include "Simbody/visualizer/InputListener.h"
