// Factorizations, splines, shapes, graphs, integrators and the TimeStepper.
#pragma once

#include "SimTKcommon.h"
#include "Simmath/collision/Contact.h"
#include "Simmath/geometry/BicubicSurface.h"
#include "Simmath/geometry/ContactGeometry.h"
#include "Simmath/geometry/Geo.h"
#include "Simmath/graphs/MultibodyGraphMaker.h"
#include "Simmath/integrators/CPodesIntegrator.h"
#include "Simmath/integrators/RungeKutta.h"
#include "Simmath/integrators/SemiExplicit.h"
#include "Simmath/linear/Eigensystem.h"
#include "Simmath/linear/Factorizations.h"
#include "Simmath/optimizers/Optimizer.h"
#include "Simmath/splines/Spline.h"
#include "Simmath/stepping/TimeStepper.h"
