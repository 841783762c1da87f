// Simbody's interface, and all that Carom adds to it.
#pragma once

#include "Nonsmooth/events/EventDrivenContact.h"
#include "Nonsmooth/graph/Simulation.h"
#include "Nonsmooth/laws/Laws.h"
#include "Nonsmooth/laws/MaterialLaws.h"
#include "Nonsmooth/multibody/NonsmoothConstraint.h"
#include "Nonsmooth/rigid/RigidContactIntegrator.h"
#include "Nonsmooth/rigid/RigidContactSubsystem.h"
#include "SimTKcommon/events/Callbacks.h"
#include "SimTKcommon/events/CsvRecorder.h"
#include "SimTKcommon/system/OdeSystem.h"
#include "Simbody.h"
#include "Simbody/analyses/EnergyAudit.h"
#include "Simbody/forces/LambdaForce.h"
#include "Simmath/integrators/ImplicitEuler.h"
#include "Simmath/stepping/Simulate.h"
