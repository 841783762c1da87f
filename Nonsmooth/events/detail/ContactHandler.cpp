// What happens at an event. The same steps serve whatever caused it.
#include "Nonsmooth/events/detail/ContactEvents.h"

namespace carom::detail {

using enum ContactStatus;

class ContactHandler::Instant {
public:
    Instant(ContactHandler& work, Assembler& path, const System& system, State& state,
            ContactMemory& memory)
        : work_(work), path_(path), system_(system), state_(state), memory_(memory),
          tolerances_(system, memory.run.tolerance), rowCount_(path.provider().rowCount()) {}

    void run() {
        work_.impulses_.assign(rowCount_, 0);
        work_.wasSliding_.resize(rowCount_);
        for (int row = 0; row < rowCount_; ++row)
            work_.wasSliding_[row] = char(memory_.statuses[row] == Sliding);
        findTouchingContacts();
        resolveImpacts();
        if (!settle()) {
            strikeWithoutCollision();
            if (!settle())
                path_.failUnsolved("forces", state_.getTime(),
                                   "use MoreauJeanIntegrator, which passes through jams");
        }
        if (hadImpact_) memory_.impulses = work_.impulses_;
        armWitnesses();
    }

private:
    bool isGap(int row) const { return path_.kinds[row] == Gap::Unilateral; }
    bool isTouching(int row) const { return isGap(row) && work_.isTouching_[row] != 0; }

    void measure() {
        system_.realize(state_, Stage::Velocity);
        path_.measure(state_);
    }

    void findTouchingContacts() {
        measure();
        std::ranges::fill(path_.isClosed, 0);
        path_.pose(state_, memory_, 0, 1);
        work_.isHeld_.resize(rowCount_);
        for (int row = 0; row < rowCount_; ++row)
            work_.isHeld_[row] = char(isGap(row) && memory_.statuses[row] != Open &&
                                      path_.gaps[row] <= 2 * tolerances_.drift &&
                                      std::abs(path_.rates[row]) <= 2 * tolerances_.driftSpeed);
        work_.correction_.apply(path_, system_, state_, memory_, tolerances_.touch,
                                2 * tolerances_.drift, work_.isHeld_);
        work_.isTouching_.resize(rowCount_);
        const Real reach = std::max(tolerances_.touch, 64 * Eps * state_.getQ().normInf());
        for (int row = 0; row < rowCount_; ++row) {
            work_.isTouching_[row] = char(path_.gaps[row] <= reach);
            if (!isTouching(row)) work_.isHeld_[row] = 0;
        }
    }

    void poseImpact() {
        path_.isClosed = work_.isTouching_;
        path_.pose(state_, memory_, 0, 1);
    }

    /// Solves the posed conditions.
    bool findImpulses() {
        const Vector& y = state_.getY();
        work_.before_.assign(y.data() + state_.getNQ(), y.data() + y.size());
        work_.after_ = work_.before_;
        path_.provider().linearize(state_);
        return path_.solveForSpeeds(static_cast<int>(work_.after_.size()), work_.before_.data(),
                                    work_.after_.data());
    }

    void applyImpulses() {
        if (work_.after_ == work_.before_) return;
        std::copy_n(work_.after_.begin(), state_.getNU(), state_.updU().data());
        measure();
    }

    void requireImpulses() {
        if (!findImpulses())
            path_.failUnsolved("impulses", state_.getTime(), "use MoreauJeanIntegrator");
        for (int row = 0; row < rowCount_; ++row) work_.impulses_[row] += path_.impulses[row];
        applyImpulses();
    }

    bool isAnyApproaching() const {
        const Real noise =
            tolerances_.rest + 1e-9 * Vector(rowCount_, path_.rates.data(), true).normInf();
        for (int row = 0; row < rowCount_; ++row)
            if (isTouching(row) &&
                path_.rates[row] < -(work_.isHeld_[row] != 0 ? 2 * tolerances_.driftSpeed : noise))
                return true;
        return false;
    }

    /// Newton's law lets a contact that was parting end up closing, which is then another impact.
    void resolveImpacts() {
        constexpr int MostElasticRounds = 50;
        hadImpact_ = isAnyApproaching();
        for (int round = 0; round == 0 || (round <= MostElasticRounds && isAnyApproaching());
             ++round) {
            poseImpact();
            if (round == MostElasticRounds)
                for (PosedRow& row : path_.posed) row.restitution = 0;
            requireImpulses();
        }
    }

    /// If friction leaves no finite force, the least push on the contacts that rest brings about
    /// the impulse that stops their slip (Painleve's paradox).
    void strikeWithoutCollision() {
        poseImpact();
        for (PosedRow& row : path_.posed) {
            row.restitution = 0;
            if (work_.isHeld_[row.row] != 0)
                row.offset = -std::max(path_.rates[row.row], 0.0) - tolerances_.rest / 2;
        }
        requireImpulses();
        hadImpact_ = true;
    }

    /// Returns false if no forces can hold the contacts that rest.
    bool settle() {
        holdRestingContacts();
        captureLowRebounds();
        removeSmallRates();
        holdRestingContacts();
        return findStatuses();
    }

    void holdRestingContacts() {
        for (int row = 0; row < rowCount_; ++row)
            work_.isHeld_[row] =
                char(isTouching(row) &&
                     path_.rates[row] <=
                         (work_.isHeld_[row] != 0 ? 2 * tolerances_.driftSpeed : tolerances_.rest));
    }

    /// Closes these contacts, and no others, with the statuses that their slips show.
    void close(const std::vector<char>& isClosed) {
        path_.isClosed = isClosed;
        path_.pose(state_, memory_, 1, 1);
        for (int row = 0; row < rowCount_; ++row) {
            const bool holds =
                path_.kinds[row] == Gap::Bilateral || (isGap(row) && isClosed[row] != 0);
            memory_.statuses[row] = holds ? Closed : Open;
        }
        path_.forEachSlipSet([&](const SlipSet& set) {
            const Vec2 slip = set.of(path_.rates);
            if (slip.norm() > 2 * tolerances_.driftSpeed) set.setSliding(memory_, slip);
            // To stop one that is gathering speed would also stop the faster ones that it is tied
            // to.
            else if (work_.wasSliding_[set.row] != 0 && set.of(memory_.directions) == Vec2(0) &&
                     slip.norm() > tolerances_.rest)
                set.setBreakingAway(memory_);
            else set.setStatus(memory_, Sticking);
        });
    }

    bool findForces() {
        system_.realize(state_, Stage::Dynamics);
        return solveForces(path_, state_, memory_, tolerances_.forces);
    }

    /// This ends an accumulation of impacts. A rebound is as high as its speed carries it against
    /// the force that would press the contact, if it were closed.
    void captureLowRebounds() {
        bool isAnyParting = false;
        for (int row = 0; row < rowCount_; ++row)
            isAnyParting = isAnyParting || (isTouching(row) && work_.isHeld_[row] == 0);
        if (!isAnyParting) return;
        close(work_.isTouching_);
        if (!findForces()) return;
        for (int i = 0; const PosedRow& row : path_.posed) {
            const ImpulseRow& found = path_.solved(i++);
            if (isTouching(row.row) && square(path_.rates[row.row]) <=
                                           2 * tolerances_.capture * found.mobility * found.impulse)
                work_.isHeld_[row.row] = 1;
        }
    }

    /// Makes exactly zero what is taken to be. If that cannot be, the forces let it decay instead.
    void removeSmallRates() {
        close(work_.isHeld_);
        path_.isClosed = work_.isTouching_;
        path_.pose(state_, memory_, 1, 1); // In no time, the friction of a joint would be left out.
        for (PosedRow& row : path_.posed) {
            const ContactStatus status = memory_.statuses[row.row];
            const bool isStill = row.gap == Gap::None ? status == Sticking : status != Open;
            row = {{.source = row.source,
                    .gap = row.gap,
                    .lower = isStill ? -Infinity : 0,
                    .upper = isStill || isTouching(row.row) ? Infinity : 0},
                   row.row};
        }
        work_.frictions_.clear();
        for (PosedLaw& law : path_.laws) {
            work_.frictions_.push_back(std::exchange(law.friction, NaN));
            law.isPoisson = false;
        }
        if (!findImpulses()) return;
        if (!findImpulsesWithFriction() && !findImpulses()) return;
        applyImpulses();
    }

    /// Taking back a rebound also takes back the friction that came with it. Near a jam that would
    /// magnify the impulses without bound, so it counts only if it is the smaller part of the
    /// change.
    bool findImpulsesWithFriction() {
        bool isAnySliding = false;
        for (int k = 0; PosedLaw & law : path_.laws) {
            const int row = path_.posed[law.first].row;
            const Real friction = work_.frictions_[k++];
            if (isNaN(friction) || memory_.statuses[row] != Sliding) continue;
            law.slip = {memory_.directions[row + 1],
                        law.count > 2 ? memory_.directions[row + 2] : 0};
            if (law.slip == Vec2(0)) continue;
            law.friction = friction;
            isAnySliding = true;
        }
        if (!isAnySliding) return true;

        work_.withoutFriction_ = work_.after_;
        const auto distance = [](const std::vector<Real>& a, const std::vector<Real>& b) {
            Real largest = 0;
            for (std::size_t i = 0; i < a.size(); ++i)
                largest = std::max(largest, std::abs(a[i] - b[i]));
            return largest;
        };
        if (findImpulses() && distance(work_.after_, work_.withoutFriction_) <=
                                  distance(work_.withoutFriction_, work_.before_))
            return true;
        for (PosedLaw& law : path_.laws) {
            law.friction = NaN;
            law.slip = Vec2(0);
        }
        return false;
    }

    bool findStatuses() {
        close(work_.isHeld_);
        // The last forces would start redundant contacts at their bounds, and zeros start them
        // level.
        std::ranges::fill(memory_.forces, 0);
        // One that starts to slide may have less friction, and so make others slide.
        for (bool isAnySlipping = true; isAnySlipping;) {
            if (!findForces()) return false;
            Real largest = 0;
            for (const PosedRow& row : path_.posed)
                largest = std::max(largest, std::abs(row.offset));
            memory_.run.yieldAcceleration = tolerances_.leastAcceleration + 1e-7 * largest;
            isAnySlipping = false;
            path_.forEachSlipSet([&](const SlipSet& set) {
                const Vec2 slipping(path_.solved(set.first).value,
                                    set.count > 1 ? path_.solved(set.first + 1).value : 0);
                if (memory_.statuses[set.row] != Sticking || !yields(slipping.norm())) return;
                set.setBreakingAway(memory_);
                isAnySlipping = true;
            });
        }
        memory_.forces = path_.impulses;
        for (const PosedLaw& law : path_.laws)
            for (int i = law.first; i < law.first + law.count; ++i)
                if (path_.posed[i].gap == Gap::Unilateral && yields(path_.solved(i).value))
                    std::fill_n(&memory_.statuses[path_.posed[i].row],
                                law.hasFriction() ? law.count : 1, Open);
        return true;
    }

    /// At half of what triggers an event, so that one which does not yield starts clear of that.
    bool yields(Real acceleration) const {
        return acceleration > memory_.run.yieldAcceleration / 2;
    }

    void armWitnesses() {
        const Real clearance = std::max(tolerances_.clearance, 16 * Eps * state_.getQ().normInf());
        for (int row = 0; row < rowCount_; ++row) {
            // One that lifts off from rest may at first be carried the wrong way by the
            // integrator's error.
            const Real leeway =
                work_.isHeld_[row] != 0
                    ? std::max(clearance, std::min(tolerances_.capture, tolerances_.drift / 100))
                    : clearance;
            memory_.levels[row] = isGap(row) ? std::min(path_.gaps[row] - leeway, 0.0) : 0;
        }
    }

    ContactHandler& work_;
    Assembler& path_;
    const System& system_;
    State& state_;
    ContactMemory& memory_;
    const EventTolerances tolerances_;
    const int rowCount_;
    bool hadImpact_ = false;
};

void ContactHandler::handle(Assembler& path, const System& system, State& state,
                            ContactMemory& memory) {
    const WithoutLawForces freeMotion(path, state);
    Instant(*this, path, system, state, memory).run();
}

} // namespace carom::detail
