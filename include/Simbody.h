// Everything that Carom has of Simbody's interface.
#pragma once

#include "Nonsmooth/multibody/SemiExplicitEulerTimeStepper.h"
#include "Nonsmooth/multibody/UnilateralContact.h"
#include "SimTKmath.h"
#include "Simbody/assembly/Observations.h"
#include "Simbody/constraints/BodyConstraints.h"
#include "Simbody/constraints/ContactConstraints.h"
#include "Simbody/constraints/MobilityConstraints.h"
#include "Simbody/forces/BodyForces.h"
#include "Simbody/forces/DiscreteForces.h"
#include "Simbody/forces/Gravity.h"
#include "Simbody/forces/LinearBushing.h"
#include "Simbody/forces/MobilityForces.h"
#include "Simbody/mobilizers/CustomMobilizers.h"
#include "Simbody/visualizer/InputListener.h"
