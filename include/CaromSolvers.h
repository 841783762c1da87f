// The solvers for complementarity, optimization and frictional contact. They take Eigen's types,
// and know nothing of Systems.
#pragma once

#include "Nonsmooth/solvers/complementarity/ComplementaritySolvers.h"
#include "Nonsmooth/solvers/elastic/ElasticContact.h"
#include "Nonsmooth/solvers/factorization/SparseFactorization.h"
#include "Nonsmooth/solvers/files/Fclib.h"
#include "Nonsmooth/solvers/files/MatrixMarket.h"
#include "Nonsmooth/solvers/friction/FrictionSolvers.h"
#include "Nonsmooth/solvers/optimization/QuadraticProgram.h"
#include "Nonsmooth/solvers/variational/VariationalInequality.h"
#include "SimTKcommon/errors/Exception.h"
