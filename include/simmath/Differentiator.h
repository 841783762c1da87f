// An older path, kept for programs written against Simbody.
#pragma once

#include "SimTKmath.h"
