// carom run, carom info and carom dynamics.
#pragma once

#include "Program.h"

#include <array>
#include <vector>

namespace carom::cli {

struct ModelRequest {
    std::string file;
    std::vector<std::string> packageFolders;
    bool hasFloatingBase = false;
    bool json = false;
};

struct RunRequest {
    double duration = 1;
    bool isDurationGiven = false;
    double interval = 0; ///< Zero stands for the nearest to 0.01 that divides the duration.
    double accuracy = 1e-6;
    double step = 1e-3;
    std::string deck, csv, checkpoint, replay;
    std::vector<std::string> positions, speeds, efforts; ///< Each is JOINT=NUMBER.
    std::array<double, 3> gravity{0, 0, -9.81}, basePosition{}, baseAngles{};
    bool hasGround = false;
    double groundFriction = 0.8;
};

// Bad input is thrown.
ExitStatus runRobot(const ModelRequest& model, const RunRequest& request);
ExitStatus describeRobot(const ModelRequest& model);
ExitStatus calcRobotDynamics(const ModelRequest& model, const std::string& caseFile);

} // namespace carom::cli
