// carom run.
#include "Carom.h"
#include "RobotCommands.h"
#include "SimTKcommon/utilities/ProgressBar.h"

#include <fmt/format.h>

#include <iostream>

namespace carom::cli {

namespace {

Vec3 toVec3(const std::array<double, 3>& numbers) { return {numbers[0], numbers[1], numbers[2]}; }

void checkRun(const ModelRequest& model, const RunRequest& request) {
    for (const auto& [option, value] :
         {std::pair("--duration", request.duration),
          {"--accuracy", request.accuracy},
          {"--step", request.step},
          {"--interval", request.interval == 0 ? 1 : request.interval}})
        if (!(value > 0 && isFinite(value)))
            throw std::invalid_argument(
                fmt::format("{} is {}. Give a finite number above zero.", option, value));
    if (request.csv != "-") checkOutput("--csv", request.csv, {model.file, request.deck});
    checkOutput("--replay", request.replay, {model.file, request.deck, request.csv});
    checkOutput("--checkpoint", request.checkpoint, {model.file, request.csv, request.replay});
}

class RobotRun {
public:
    RobotRun(const ModelRequest& model, const RunRequest& request)
        : request_(request), deck_(request.deck.empty() ? Deck() : readDeck(request.deck)),
          robot_(forces_, readUrdf(model.file, model.packageFolders), chooseOptions(model)) {
        warn(robot_.getWarnings());
        warn(deck_.notices);
        Force::Gravity(forces_, matter_, toVec3(request.gravity));
        system_.setUpDirection(ZAxis);
        if (request.hasGround)
            contact_.addHalfSpace(matter_.Ground(), ZAxis,
                                  contact_.addMaterial({.friction = request.groundFriction}));
        else if (hasLaws_ && std::ranges::any_of(robot_.getDescription().joints, hasLaw))
            useEventDrivenContact(system_);
        const Real rows = std::ceil(request.duration / 0.01 * (1 - 1e-9));
        interval_ = request.interval > 0 ? request.interval : request.duration / rows;
        warnOfOptions();
        addOutputs();
        state_ = system_.realizeTopology();
        setInitialValues();
    }

    /// A failure from here on is the run's, and not the input's.
    ExitStatus run() {
        catchInterrupt();
        try {
            deck_.analyses.empty() ? runPlainly() : runByDeck();
            if (view_) view_->writeReplay();
        } catch (const std::exception& error) {
            if (!hasStarted_) throw;
            std::cerr << "carom: " << error.what() << '\n';
            if (request_.hasGround &&
                std::string_view(error.what()).find("t = 0: There is an overlap") !=
                    std::string_view::npos)
                std::cerr
                    << "carom: The robot starts below the ground. Lift it with --base-position.\n";
            return ExitStatus::Unsolved;
        }
        if (request_.csv != "-") printEnd();
        return ExitStatus::Success;
    }

private:
    static bool hasLaw(const RobotJoint& joint) {
        return joint.friction > 0 || isFinite(std::min(-joint.lower, joint.upper));
    }

    void warnOfOptions() const {
        const bool hasDeck = !deck_.analyses.empty();
        if (hasDeck && request_.isDurationGiven)
            warn({"The deck sets the duration, so --duration has no effect."});
        if (!hasDeck && !request_.csv.empty() &&
            std::abs(std::remainder(request_.duration, interval_)) > 1e-9 * interval_)
            warn({"--interval does not divide --duration, so the CSV has no row for the end."});
        if (const Real longest = 2 / robot_.getFastestDecay();
            request_.hasGround && request_.step > longest)
            warn({fmt::format("A damped joint is too quick for the step, so its speed may swing "
                              "from one step to the next. A --step of {:.2g} follows it.",
                              longest)});
    }

    RobotOptions chooseOptions(const ModelRequest& model) {
        const auto& [roll, pitch, yaw] = request_.baseAngles;
        hasLaws_ = std::ranges::all_of(deck_.analyses, [](const Analysis& analysis) {
            return analysis.type == Analysis::Type::Transient ||
                   analysis.type == Analysis::Type::Assembly;
        });
        if (request_.hasGround) {
            if (!hasLaws_)
                throw std::invalid_argument(
                    "Static and linear analyses cannot have --ground. Leave one or the other out.");
            contact_ = RigidContactSubsystem(system_);
            if (!deck_.analyses.empty())
                warn({"With --ground, the deck gives only the times. Steps are of the size that "
                      "--step gives."});
        }
        return {.hasFloatingBase = model.hasFloatingBase,
                .basePose = {Rotation(SpaceRotationSequence, roll, XAxis, pitch, YAxis, yaw, ZAxis),
                             toVec3(request_.basePosition)},
                .laws = hasLaws_ ? RobotOptions::Laws::Exact : RobotOptions::Laws::Smooth,
                .hasVisuals = !request_.replay.empty(),
                .contact = request_.hasGround ? &contact_ : nullptr,
                .material = {.friction = request_.groundFriction}};
    }

    std::vector<CsvColumn> listColumns() const {
        constexpr std::array OfPlane{".angle", ".x", ".y"};
        constexpr std::array OfPose{".qw", ".qx", ".qy", ".qz", ".x", ".y", ".z"};
        constexpr std::array OfPlaneSpeeds{".spin", ".vx", ".vy"};
        constexpr std::array OfSpeeds{".wx", ".wy", ".wz", ".vx", ".vy", ".vz"};
        std::vector<CsvColumn> positions, speeds;
        for (const std::string& name : robot_.getJointNames()) {
            const MobilizedBody body = robot_.getJoint(name);
            const int count = MobilizedBody::Free::isInstanceOf(body)     ? 6
                              : MobilizedBody::Planar::isInstanceOf(body) ? 3
                                                                          : 1;
            for (int k = 0; k < (count == 6 ? 7 : count); ++k)
                positions.push_back({name + (count == 6   ? OfPose[k]
                                             : count == 3 ? OfPlane[k]
                                                          : ""),
                                     [=](const State& state) { return body.getOneQ(state, k); }});
            for (int k = 0; k < count; ++k)
                speeds.push_back({name + (count == 6   ? OfSpeeds[k]
                                          : count == 3 ? OfPlaneSpeeds[k]
                                                       : ".speed"),
                                  [=](const State& state) { return body.getOneU(state, k); }});
        }
        positions.insert(positions.end(), speeds.begin(), speeds.end());
        return positions;
    }

    void addOutputs() {
        const std::string& csv = request_.csv;
        if (!csv.empty() && deck_.analyses.empty())
            csv == "-" ? recordCsv(system_, std::cout, interval_, listColumns())
                       : recordCsv(system_, csv, interval_, listColumns());
        else if (!csv.empty())
            writeRow_ = csv == "-" ? makeCsvWriter(system_, std::cout, listColumns())
                                   : makeCsvWriter(system_, csv, listColumns());
        if (request_.replay.empty()) return;
        // A frame between two steps of a fixed size would split one.
        const Real frame =
            request_.hasGround ? request_.step * std::ceil(0.02 / request_.step) : 0.02;
        view_.emplace(recordReplay(system_, frame))
            .setReplayFile(request_.replay)
            .setWindowTitle(robot_.getDescription().name);
    }

    void setInitialValues() {
        std::vector<std::tuple<std::string, Real, bool>> starts;
        for (const auto& [option, settings, set] :
             {std::tuple("--q", &request_.positions, &Robot::setPosition),
              {"--u", &request_.speeds, &Robot::setSpeed},
              {"--tau", &request_.efforts, &Robot::setEffort}})
            for (const std::string& setting : *settings) {
                const std::size_t equals = setting.rfind('=');
                Real value = NaN;
                if (equals == setting.npos ||
                    !String(setting.substr(equals + 1)).tryConvertTo(value) || !isFinite(value))
                    throw std::invalid_argument(
                        fmt::format("{} is given \"{}\". Give JOINT=NUMBER.", option, setting));
                (robot_.*set)(state_, setting.substr(0, equals), value);
                if (set != &Robot::setEffort)
                    starts.emplace_back(setting.substr(0, equals), value,
                                        set == &Robot::setPosition);
            }
        for (const auto& [name, value, isPosition] : starts) {
            const MobilizedBody& joint = robot_.getJoint(name);
            const Real taken = isPosition ? joint.getOneQ(state_, 0) : joint.getOneU(state_, 0);
            if (std::abs(taken - value) > 1e-6 * (1 + std::abs(value)))
                throw std::invalid_argument(
                    fmt::format("The joint \"{}\" is given {}, but a later option makes that {}. "
                                "Give one value for joints that mimic each other.",
                                name, value, taken));
        }
        keepWithinLimits();
    }

    void keepWithinLimits() {
        for (const RobotJoint& joint : robot_.getDescription().joints) {
            if (!joint.hasOneAxis()) continue;
            const Real given = robot_.getJoint(joint.name).getOneQ(state_, 0),
                       allowed = std::clamp(given, joint.lower, joint.upper);
            if (allowed == given) continue;
            warn({fmt::format("The joint \"{}\" starts at its limit {}, and not at {}.", joint.name,
                              allowed, given)});
            robot_.setPosition(state_, joint.name, allowed);
        }
    }

    std::unique_ptr<Integrator> chooseIntegrator() const {
        constexpr Real StiffDecay = 5000; // 1/s
        if (request_.hasGround)
            return std::make_unique<RigidContactIntegrator>(system_, request_.step);
        std::unique_ptr<Integrator> integrator;
        if (robot_.getFastestDecay() > StiffDecay)
            integrator = std::make_unique<CPodesIntegrator>(system_);
        else integrator = std::make_unique<DormandPrinceIntegrator>(system_);
        integrator->setAccuracy(request_.accuracy);
        return integrator;
    }

    void runPlainly() {
        const std::unique_ptr<Integrator> integrator = chooseIntegrator();
        TimeStepper stepper(system_, *integrator);
        const std::string& checkpoint = request_.checkpoint;
        if (checkpoint.empty()) stepper.initialize(state_);
        else if (stepper.initializeOrResume(state_, {checkpoint}) &&
                 stepper.getTime() > request_.duration)
            throw std::invalid_argument(fmt::format(
                "The checkpoint {} is at t = {}, past the duration. Remove it to start afresh.",
                checkpoint, stepper.getTime()));
        hasStarted_ = true;
        stepper.showProgressUntil(request_.duration);
        stepper.setReportAllSignificantStates(true);
        integrator->setReturnEveryInternalStep(true);
        while (!isInterrupted() &&
               (stepper.stepTo(request_.duration) != Integrator::ReachedReportTime ||
                stepper.getTime() < request_.duration)) {
        }
        if (!checkpoint.empty()) stepper.saveCheckpoint(checkpoint);
        state_ = stepper.getState();
        stopIfInterrupted(state_);
    }

    void stopIfInterrupted(const State& state) const {
        if (isInterrupted())
            throw std::runtime_error(fmt::format(
                "The run was interrupted at t = {}.{}", state.getTime(),
                request_.checkpoint.empty() ? ""
                                            : " The same command goes on from its checkpoint."));
    }

    void runByDeck() {
        ProgressBar bar;
        Real end = 0, lastTime = NaN;
        Vector lastY;
        for (const Analysis& analysis : deck_.analyses)
            end = analysis.endTime.value_or(end + analysis.duration.value_or(0));
        DeckHooks hooks;
        hooks.observer = [&](const State& state) {
            // One analysis starts where the last one ended.
            if (writeRow_ &&
                !(state.getTime() == lastTime && (state.getY() - lastY).normInf() < 1e-9))
                writeRow_(state);
            lastTime = state.getTime();
            lastY = state.getY();
            if (bar.isDue() && end > 0)
                bar.draw(lastTime / end, fmt::format("t = {:.4g}", lastTime));
            stopIfInterrupted(state);
        };
        hooks.onResult = [&](const AnalysisResult& result) {
            bar.erase();
            for (const Mode& mode : result.modes)
                (request_.csv == "-" ? std::cerr : std::cout)
                    << fmt::format("A mode of {:.6g} Hz has the damping ratio {:.4g}\n",
                                   mode.naturalFrequency(), mode.dampingRatio());
        };
        if (request_.hasGround) hooks.makeIntegrator = [this] { return chooseIntegrator(); };
        hasStarted_ = true;
        runDeck(deck_, system_, state_, hooks);
    }

    void printEnd() const {
        std::cout << fmt::format("At t = {}:\n", state_.getTime());
        for (const CsvColumn& column : listColumns())
            std::cout << fmt::format("  {} {:.9g}\n", column.name, column.value(state_));
    }

    const RunRequest& request_;
    Deck deck_;
    MultibodySystem system_;
    SimbodyMatterSubsystem matter_{system_};
    GeneralForceSubsystem forces_{system_};
    RigidContactSubsystem contact_;
    bool hasLaws_ = true, hasStarted_ = false;
    Robot robot_;
    Real interval_ = 0;
    Observer writeRow_;
    std::optional<Visualizer> view_;
    State state_;
};

} // namespace

ExitStatus runRobot(const ModelRequest& model, const RunRequest& request) {
    checkRun(model, request);
    return RobotRun(model, request).run();
}

} // namespace carom::cli
