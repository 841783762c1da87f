// carom friction, carom lcp and carom qp.
#pragma once

#include "Program.h"

namespace carom::cli {

struct SolveRequest {
    std::string solver = "default";
    double tolerance = 1e-8;
    double timeLimit = 60;
    int threads = 1;
    int repeat = 1;
    std::string output;
    std::string multipliers;
    bool json = false;
};

struct ElasticRequest {
    bool usesMultigrid = true;
    bool usesCuda = false;
};

// Bad input is thrown.
ExitStatus solveElasticFolder(const std::string& folder, const ElasticRequest& elastic,
                              const SolveRequest& request);
ExitStatus solveFrictionFile(const std::string& file, const SolveRequest& request);
ExitStatus solveLcpFiles(const std::string& mFile, const std::string& qFile, int free,
                         const SolveRequest& request);

// One line for each.
std::string listFrictionSolvers();
std::string listLcpSolvers();
std::string listElasticSolvers();

} // namespace carom::cli
