// Simbody's interface, and all that Carom adds to it.
#pragma once

#include "SimTKcommon/events/Callbacks.h"
#include "SimTKcommon/events/CsvRecorder.h"
#include "SimTKcommon/system/OdeSystem.h"
#include "Simbody.h"
#include "Simbody/analyses/EnergyAudit.h"
#include "Simbody/forces/LambdaForce.h"
#include "Simmath/integrators/ImplicitEuler.h"
#include "Simmath/stepping/Simulate.h"
