// What the manual's code takes for granted: a System, and a folder to write in.
#pragma once

#include "CaromSolvers.h"
#include "SiconosKernel.hpp"
#include "tests/support/Models.h"
#include "tests/support/ScratchFolder.h"

#include <iostream>

namespace carom::test {

class Manual : public testing::Test {
protected:
    void SetUp() override {
        std::filesystem::current_path(folder / "");
        testing::internal::CaptureStdout();
    }
    void TearDown() override {
        std::cout << printed();
        std::filesystem::current_path(home_);
    }

    /// The last numbers that have been printed.
    std::vector<Real> lastPrinted(int count) {
        std::string text = printed();
        std::ranges::replace_if(text, [](char c) { return std::strchr(",~[]", c); }, ' ');
        std::vector<Real> numbers;
        std::istringstream words(text);
        for (String word; words >> word;)
            if (Real number = 0; word.tryConvertTo(number)) numbers.push_back(number);
        numbers.insert(numbers.begin(), count, NaN);
        return {numbers.end() - count, numbers.end()};
    }
    const std::string& printed() {
        if (!printed_) printed_ = testing::internal::GetCapturedStdout();
        return *printed_;
    }

    MobilizedBody::Pin addPendulum() {
        Force::Gravity(forces, matter, -YAxis, G);
        return {matter.Ground(), Transform(), MassProperties(1, Vec3(0), Inertia(0)),
                Vec3(0, 1, 0)};
    }

    const ScratchFolder folder;
    const Body::Rigid unitBody{MassProperties(1, Vec3(0), Inertia(1))};
    MultibodySystem system;
    SimbodyMatterSubsystem matter{system};
    GeneralForceSubsystem forces{system};

private:
    std::filesystem::path home_ = std::filesystem::current_path();
    std::optional<std::string> printed_;
};

} // namespace carom::test
