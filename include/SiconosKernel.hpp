// Lets a program that was written for the Siconos kernel keep its first line. See
// docs/from-siconos.md.
#pragma once

#include "Carom.h"

using namespace carom; // Siconos has no namespace.
