// Some of Simbody's programs include this without using it. It declares no LAPACK routine: for
// those, include <lapack.h> and link that library.
#pragma once
