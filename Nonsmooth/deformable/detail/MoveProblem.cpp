#include "Nonsmooth/deformable/detail/MoveProblem.h"

#include "Nonsmooth/schemes/detail/Unconverged.h"
#include "Nonsmooth/solvers/elastic/ElasticContact.h"
#include "Nonsmooth/solvers/elastic/detail/NearestPoint.h"
#include "SimTKcommon/errors/detail/Parameters.h"

#include <numeric>

namespace carom::detail {

namespace {

/// The solver stores a block by columns, as a Mat33 does.
Mat33& blockAt(BlockSparseMatrix& K, int number) {
    return Mat33::updAs(K.values() + std::ptrdiff_t(9) * number);
}

constexpr Real GiveCoefficient = 0.1;

/// The solver takes rows that depend on others exactly in its stride.
bool hasNearlyDependentRows(const TripletMatrix& given) {
    if (given.rows < 2) return false;
    CsrMatrix C = AnyMatrix(given).csr();
    for (int i = 0; i < C.rows(); ++i) C.row(i) /= C.row(i).norm();
    GramOfRows gram;
    gram.factor(C);
    const DenseVector pivots = gram.vectorD();
    return (pivots.array() > 10 * GramOfRows::Shift && pivots.array() < square(GiveCoefficient))
        .any();
}

} // namespace

void requireValid(const ElasticOptions& options) {
    constexpr int MostThreads = 256;
    const char* const owner = "ElasticOptions";
    const auto requireWithin = [&](const char* what, Real value, Real least, Real most) {
        if (!(value >= least && value <= most))
            failArgument("The {} of {} is {}. Give a number from {} to {}.", what, owner,
                         Shown{value}, least, most);
    };
    requireWithin("tolerance", options.tolerance, 1e-13, 0.01);
    requireWithin("gap tolerance", options.gapTolerance, 1e-11, ShallowOverlap / 10);
    requireWithin("number of threads", options.threads, 1, MostThreads);
    requireAboveZero("limit on rounds", owner, options.maxRounds);
}

Balance MoveProblem::weigh(Real duration) const {
    constexpr Real LeastShare = 1e-8; // Of all the forces, for a body that has next to none.
    const Real tolerance = options_->tolerance,
               ofAll = std::sqrt(std::reduce(acting.begin(), acting.end()));
    Balance balance;
    Real allSquares = 0, leastScale = Infinity;
    for (const ElasticSolid& solid : model_->solids) {
        Real squares = 0, ofActing = 0;
        for (int node = solid.firstNode; node < solid.firstNode + solid.nodeCount(); ++node) {
            ofActing += acting[node];
            squares +=
                freePartOf(node, reactions.empty() ? loads[node] : loads[node] + reactions[node])
                    .normSqr();
        }
        const Real unbalance = std::sqrt(squares),
                   noise = model_->estimateNoise(solid, displacements, duration),
                   scale = std::max({std::sqrt(ofActing), LeastShare * ofAll, noise / tolerance,
                                     LeastPositiveReal});
        balance.error = std::max(balance.error, isNaN(unbalance) ? Infinity : unbalance / scale);
        balance.isNoise = balance.isNoise && unbalance <= noise;
        if (unbalance > tolerance * scale) leastScale = std::min(leastScale, scale);
        allSquares += squares;
    }
    balance.leastGoal = model_->isLinear() ? 0 : 1e-4 * std::sqrt(allSquares);
    balance.goal =
        std::max(tolerance / 2 * (leastScale < Infinity ? leastScale : ofAll), balance.leastGoal);
    return balance;
}

MoveRow& MoveProblem::addRow(const Gauge& gauge, const WorkingPair& own, Real bound, Real force) {
    rows.push_back({&own, gauge.findGradient(own.pair, own.now), bound, force});
    if (own.pair.roams() && force > 0)
        rows.back().rocking = force * gauge.findRocking(own.pair, own.now);
    return rows.back();
}

void MoveProblem::addRocking(BlockSparseMatrix& K, const MoveRow& row) const {
    const Touch& touch = row.pair->now;
    for (int a = 0; a < 3; ++a)
        for (int b = 0; b < 3; ++b) {
            if (row.rocking(a, b) == 0) continue;
            const int i = model_->unknownOfNode[touch.points[a]],
                      j = model_->unknownOfNode[touch.points[b]];
            if (i >= 0 && j >= 0)
                blockAt(K, K.find(i, j)) += row.rocking(a, b) * touch.normal * ~touch.normal;
        }
}

BlockSparseMatrix MoveProblem::assemble(const MoveStiffness& stiffness, int blockCount,
                                        NodeField& forces) const {
    const int nodeCount = firstMode() / 3;
    std::vector<int> starts{0}, columns;
    if (stiffness.elements) {
        starts = model_->rowStarts;
        columns = model_->columns;
    }
    while (std::ssize(starts) <= blockCount) {
        columns.push_back(static_cast<int>(starts.size()) - 1);
        starts.push_back(static_cast<int>(columns.size()));
    }
    BlockSparseMatrix K(3, blockCount, std::move(starts), std::move(columns));
    if (stiffness.elements)
        stiffness.elements->addStiffness(K, stiffness.hasTwist, heldMoves, forces);

    for (const MoveRow& row : rows) addRocking(K, row);

    for (int i = 0; i < nodeCount; ++i)
        blockAt(K, K.find(i, i)) +=
            Mat33(stiffness.massWeight * model_->masses[model_->nodeOfUnknown[i]]);
    for (int k = 0; k < 3 * (blockCount - nodeCount); ++k)
        blockAt(K, K.find(nodeCount + k / 3, nodeCount + k / 3))(k % 3, k % 3) =
            extraStiffnesses_[k];
    applyHolds(K);
    return K;
}

// A node on rollers keeps three unknowns. Those that are held get a stiffness, and no load.
void MoveProblem::applyHolds(BlockSparseMatrix& K) const {
    for (const Hold& hold : holds) {
        const int i = model_->unknownOfNode[hold.node];
        if (i < 0) continue;
        Mat33& own = blockAt(K, K.find(i, i));
        const Real typical = own.trace() / 3;
        for (int k = K.rowStarts()[i]; k < K.rowStarts()[i + 1]; ++k) {
            blockAt(K, k) = hold.free * blockAt(K, k);
            Mat33& mirror = blockAt(K, K.find(K.columns()[k], i));
            mirror = mirror * hold.free;
        }
        own += typical * (Mat33(1) - hold.free);
    }
}

void MoveProblem::poseRows(TripletMatrix& C, std::vector<Real>& g) {
    posed_.clear();
    for (int r = 0; r < std::ssize(rows); ++r) {
        const auto& [pair, gradient, given, force, rocking] = rows[r];
        const std::size_t first = C.entries.size();
        Real bound = given, squares = 0;
        const auto add = [&](int column, Real value) {
            if (value != 0) C.entries.emplace_back(C.rows, column, value);
            squares += square(value);
        };
        for (int k = 0; k < 4; ++k) {
            const int node = gradient.nodes[k];
            if (node < 0) continue;
            if (!heldMoves.empty()) bound -= dot(gradient.onNodes[k], heldMoves[node]);
            const Vec3 along = freePartOf(node, gradient.onNodes[k]);
            for (int i = 0; i < 3 && model_->unknownOfNode[node] >= 0; ++i)
                add(3 * model_->unknownOfNode[node] + i, along[i]);
        }
        const bool canYield = squares > 1e-12;
        if (modes.count > 0 && gradient.obstacle >= 0)
            for (const auto& [mode, motion] : modes.motions[gradient.obstacle])
                add(firstMode() + mode, modeScale_ * dot(gradient.onObstacle, motion));
        if (canYield || squares > 1e-20) {
            g.push_back(bound);
            posed_.push_back(r);
            ++C.rows;
            continue;
        }
        C.entries.resize(first);
        if (bound > options_->gapTolerance * pair->now.size)
            fail<Unconverged>("The supports contradict a contact: they drive {} into each other by "
                              "{:.3g}, where neither can give way. Free those nodes, or move them.",
                              surfaces_->describe(pair->pair.first, pair->pair.second), bound);
    }
}

// Each row gets a spring of its own, as stiff as its nodes, with a small coefficient.
void MoveProblem::letRowsGiveWay(const MoveStiffness& stiffness, TripletMatrix& C,
                                 std::vector<Real>& g) {
    for (int k = 0; k < C.rows; ++k) {
        const MoveRow& row = rows[posed_[k]];
        Real compliance = 0;
        for (int i = 0; i < 4; ++i)
            if (const int node = row.gradient.nodes[i]; node >= 0)
                compliance += row.gradient.onNodes[i].normSqr() / findStiffnessAt(node, stiffness);
        C.entries.emplace_back(k, C.columns++, GiveCoefficient);
        extraStiffnesses_.push_back(1 / compliance);
        g[k] += square(GiveCoefficient) * compliance * row.force;
    }
}

ElasticContactProblem MoveProblem::pose(const MoveStiffness& stiffness, bool mayGiveWay) {
    Real sum = 0;
    for (int node = 0; node < model_->nodeCount(); ++node) sum += findStiffnessAt(node, stiffness);
    const Real typical = sum > 0 ? sum / model_->nodeCount() : 1;
    modeScale_ = std::sqrt(typical);
    extraStiffnesses_.assign(modes.count, typical);
    TripletMatrix C{0, firstMode() + modes.count};
    std::vector<Real> g;
    poseRows(C, g);
    givesWay_ = mayGiveWay && hasNearlyDependentRows(C);
    if (givesWay_) letRowsGiveWay(stiffness, C, g);
    const int size = C.columns = std::max((C.columns + 2) / 3 * 3, 3);
    extraStiffnesses_.resize(size - firstMode(), typical);

    NodeField forces = loads;
    BlockSparseMatrix K = assemble(stiffness, size / 3, forces);
    DenseVector f = DenseVector::Zero(size);
    DenseMatrix positions = DenseMatrix::Zero(K.blockRows(), 3);
    for (int i = 0; const int node : model_->nodeOfUnknown) {
        Vec3::updAs(&f[3 * i]) = freePartOf(node, forces[node]);
        for (int k = 0; k < 3; ++k) positions(i, k) = model_->positions[node][k];
        if (!displacements.empty() && !model_->solidWith(node).isLinear())
            for (int k = 0; k < 3; ++k) positions(i, k) += displacements[node][k];
        ++i;
    }

    return {std::move(K), std::move(f), C, Eigen::Map<const DenseVector>(g.data(), C.rows),
            std::move(positions)};
}

void MoveProblem::solve(MoveStiffness& stiffness, Real allowed) {
    stiffness.hasTwist = stiffness.hasTwist && !model_->isLinear();
    if (trySolving(stiffness, allowed)) return;
    stiffness.hasTwist = false;
    trySolving(stiffness, allowed);
}

/// Returns false only if the twist may be to blame.
bool MoveProblem::trySolving(const MoveStiffness& stiffness, Real allowed) {
    constexpr Real MostStiffnessForJacobi = 100; // Beside the masses.
    Real ofMasses = 0, ofElements = 0;
    for (const int node : model_->nodeOfUnknown) {
        ofMasses += stiffness.massWeight * model_->masses[node];
        ofElements += stiffness.elements ? model_->stiffnesses[node] / 2 : 0;
    }
    ElasticMethod method = options_->method;
    if (ofElements <= MostStiffnessForJacobi * ofMasses)
        method.preconditioner = ElasticMethod::Preconditioner::BlockJacobi;

    SolveReport found;
    try {
        const ElasticContactProblem problem = pose(stiffness, true);
        SolveOptions settings{
            .maxIterations =
                stiffness.hasTwist ? 2000 : std::min(2000 + 10 * int(problem.f().size()), 50'000),
            .timeLimit = Unbounded,
            .threads = options_->threads,
            .startMultipliers = DenseVector(problem.constraints())};
        for (int k = 0; const int row : posed_) settings.startMultipliers[k++] = rows[row].force;
        // The modes and the gives start where those forces would put them.
        settings.start = problem.C().transpose() * settings.startMultipliers;
        settings.start.head(firstMode()).setZero();
        for (int k = firstMode(); const Real own : extraStiffnesses_) settings.start[k++] /= own;
        const Real scale = problem.f().norm();
        settings.tolerance = allowed > 0 && scale > 0 ? std::clamp(allowed / scale, 1e-14, 1e-3)
                                                      : options_->tolerance;
        if (options_->progress)
            settings.progress = [&](const SolveProgress& progress) {
                return options_->progress({report.rounds, report.iterations + progress.iterations,
                                           std::min(progress.error, report.error)});
            };
        found = solveElasticContact(problem, settings, method);
    } catch (const ContradictoryRows& error) {
        const WorkingPair& pair = *rows[posed_[error.rows.front()]].pair;
        fail<Unconverged>(
            "The contacts and supports contradict each other: there is no room between "
            "{} at ({:.4g}, {:.4g}, {:.4g}). Free a body that is squeezed.",
            surfaces_->describe(pair.pair.first, pair.pair.second), pair.now.position[0],
            pair.now.position[1], pair.now.position[2]);
    } catch (const Exception::Base&) {
        if (stiffness.hasTwist) return false;
        throw;
    }
    report.iterations += found.iterations;
    if (found.status == SolveStatus::Canceled)
        fail("The progress function of ElasticOptions has ended the solve.");
    if (stiffness.hasTwist && !found.converged() && found.error > 1e-6) return false;
    readSolution(found.solution.data(), found.multipliers.data());
    return true;
}

// Aitken's method (Irons and Tuck 1969).
Real MoveProblem::findRelaxation() {
    constexpr int FirstRound = 3;
    Real along = 0, squares = 0, agreement = 0;
    for (std::size_t node = 0; node < moves.size() && report.rounds >= FirstRound; ++node) {
        const Vec3 change = moves[node] - lastMoves_[node];
        along -= dot(lastMoves_[node], change);
        squares += change.normSqr();
        agreement += dot(lastMoves_[node], moves[node]);
    }
    lastMoves_ = moves;
    const bool isCalm = !(along > 0) || (relaxation_ == 1 && agreement >= -0.2 * along);
    return relaxation_ = isCalm ? 1 : std::clamp(relaxation_ * along / squares, 0.1, 1.0);
}

void MoveProblem::readSolution(const Real* solution, const Real* forces) {
    moves = heldMoves;
    moves.resize(model_->nodeCount(), Vec3(0));
    for (const int node : model_->nodeOfUnknown) {
        moves[node] += freePartOf(node, Vec3::getAs(solution));
        solution += 3;
    }
    amounts.assign(solution, solution + modes.count);
    for (Real& amount : amounts) amount *= modeScale_;

    reactions.assign(model_->nodeCount(), Vec3(0));
    Real largest = LeastPositiveReal, change = 0;
    for (int k = 0; const int r : posed_) {
        largest = std::max({largest, forces[k], rows[r].force});
        change = std::max(change, std::abs(forces[k++] - rows[r].force));
    }
    give = givesWay_ ? 0.01 * square(GiveCoefficient) * change / largest : 0;
    for (MoveRow& row : rows) row.force = 0;
    for (const int r : posed_) {
        rows[r].force = *forces++;
        // As a feature rocks, the force moves over it. That is only known to first order.
        const Touch& touch = rows[r].pair->now;
        for (int a = 0; a < 3; ++a)
            for (int b = 0; b < 3; ++b) {
                if (rows[r].rocking(a, b) == 0) continue;
                const Real shifted =
                    rows[r].rocking(a, b) * dot(touch.normal, moves[touch.points[b]]);
                reactions[touch.points[a]] -= shifted * touch.normal;
                give = std::max(give, 1e-3 * std::abs(shifted) / largest);
            }
        for (int k = 0; k < 4; ++k)
            if (const int node = rows[r].gradient.nodes[k]; node >= 0)
                reactions[node] += rows[r].force * rows[r].gradient.onNodes[k];
    }
}

} // namespace carom::detail
