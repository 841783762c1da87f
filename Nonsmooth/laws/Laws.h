// Laws without memory. The names are those of Siconos.
#pragma once

#include "Nonsmooth/laws/NonSmoothLaw.h"

namespace carom {

/// Each row is a gap, which leaves at e times the speed at which it closed.
class NewtonImpactNSL : public NonSmoothLaw {
public:
    explicit NewtonImpactNSL(Real e = 0) : NewtonImpactNSL(1, e) {}
    NewtonImpactNSL(int size, Real e);

    Real e() const { return e_; }
    void setE(Real e);
    int leadingGaps() const final { return size(); }
    void pose(const LawStep& step, Conditions& conditions) const final;

protected:
    bool isPoisson_ = false;

private:
    Real e_ = 0;
};

/// A gap with Coulomb friction, in 2 or 3 dimensions. Row 0 is the normal, and the rest are slips.
class NewtonImpactFrictionNSL : public NonSmoothLaw {
public:
    /// en and et are the normal and the tangential restitution.
    NewtonImpactFrictionNSL(Real en, Real et, Real mu, int size);

    Real en() const { return en_; }
    Real et() const { return et_; }
    Real mu() const { return mu_; }
    void setEn(Real en);
    void setEt(Real et);
    void setMu(Real mu);
    int leadingGaps() const final { return 1; }
    void pose(const LawStep& step, Conditions& conditions) const final;

protected:
    bool isPoisson_ = false;

private:
    Real en_ = 0, et_ = 0, mu_ = 0;
};

/// A gap that gives back e times the impulse that stopped its approach.
class PoissonImpactNSL : public NewtonImpactNSL {
public:
    explicit PoissonImpactNSL(Real e) : PoissonImpactNSL(1, e) {}
    PoissonImpactNSL(int size, Real e) : NewtonImpactNSL(size, e) { isPoisson_ = true; }
};

class PoissonImpactFrictionNSL : public NewtonImpactFrictionNSL {
public:
    PoissonImpactFrictionNSL(Real e, Real mu, int size) : NewtonImpactFrictionNSL(e, 0, mu, size) {
        isPoisson_ = true;
    }
};

/// y = 0, with any lambda: a joint.
class EqualityConditionNSL : public NonSmoothLaw {
public:
    explicit EqualityConditionNSL(int size) : NonSmoothLaw(size) {}
    void pose(const LawStep& step, Conditions& conditions) const override;
};

/// y >= 0 and lambda >= 0, and one of them is zero: an ideal diode.
class ComplementarityConditionNSL : public NewtonImpactNSL {
public:
    explicit ComplementarityConditionNSL(int size) : NewtonImpactNSL(size, 0) {}
};

/// lambda is lb where y > 0, ub where y < 0, and anything between where y = 0. On a mechanical
/// relation y is the rate, which makes this friction under a constant load.
class RelayNSL : public NonSmoothLaw {
public:
    explicit RelayNSL(int size, Real lb = -1, Real ub = 1);

    Real lb() const { return lb_; }
    Real ub() const { return ub_; }
    void setBounds(Real lb, Real ub);
    void setLb(Real lb) { setBounds(lb, ub_); }
    void setUb(Real ub) { setBounds(lb_, ub); }
    void pose(const LawStep& step, Conditions& conditions) const override;

private:
    Real lb_ = -1, ub_ = 1;
};

} // namespace carom
