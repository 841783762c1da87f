// Values, mechanics, State, System, events and measures.
#pragma once

#include "SimTKcommon/Testing.h"
#include "SimTKcommon/events/TextDataEventReporter.h"
#include "SimTKcommon/files/Pathname.h"
#include "SimTKcommon/geometry/DecorativeShapes.h"
#include "SimTKcommon/measures/HistoryMeasures.h"
#include "SimTKcommon/mechanics/MassProperties.h"
#include "SimTKcommon/system/System.h"
#include "SimTKcommon/utilities/Function.h"
#include "SimTKcommon/utilities/NiceTypeName.h"
#include "SimTKcommon/utilities/OnCopy.h"
#include "SimTKcommon/utilities/Parallel.h"
#include "SimTKcommon/utilities/Pointers.h"
#include "SimTKcommon/utilities/Random.h"
#include "SimTKcommon/utilities/Timing.h"
#include "SimTKcommon/utilities/Version.h"
#include "SimTKcommon/values/Serialize.h"
#include "SimTKcommon/xml/Xml.h"

// Programs written for Simbody count on its headers to bring these in.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <set>
#include <stdexcept>
