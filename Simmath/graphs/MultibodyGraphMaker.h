// Turns named bodies and joints, in any order and with any loops, into a tree and what closes it.
#pragma once

#include "SimTKcommon/Namespaces.h"
#include "SimTKcommon/utilities/detail/Owned.h"

#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace SimTK::inline carom_abi {

/// The first body added is Ground. The tree grows breadth first, so its branches are short, except
/// that a massless body is followed at once by one with mass. A body with no way to Ground gets a
/// free joint.
///
/// A joint that closes a loop becomes a loop constraint if its type has a good one. Otherwise its
/// child is split: the joint moves a slave, which the caller welds to its master, sharing the mass
/// among the fragments. Each userRef is handed back untouched.
class MultibodyGraphMaker {
public:
    struct Body {
        int getNumSlaves() const { return static_cast<int>(slaves.size()); }
        int getNumFragments() const { return 1 + getNumSlaves(); }
        int getNumJoints() const {
            return static_cast<int>(jointsAsChild.size() + jointsAsParent.size());
        }
        bool isSlave() const { return master >= 0; }
        bool isMaster() const { return !slaves.empty(); }
        bool isInTree() const { return level >= 0; }

        std::string name;
        double mass;
        bool mustBeBaseBody;
        void* userRef;
        std::vector<int> jointsAsChild{};
        std::vector<int> jointsAsParent{};
        int level = -1;
        int mobilizer = -1;
        int master = -1;
        std::vector<int> slaves{};
    };

    struct Joint {
        bool hasMobilizer() const { return mobilizer >= 0; }
        bool hasLoopConstraint() const { return loopConstraint >= 0; }

        std::string name;
        bool mustBeLoopJoint;
        void* userRef;
        int parentBodyNum;
        int childBodyNum;
        int jointTypeNum;
        bool isAddedBaseJoint = false;
        int mobilizer = -1;
        int loopConstraint = -1;
    };

    struct JointType {
        std::string name;
        int numMobilities;
        bool haveGoodLoopJointAvailable;
        void* userRef;
    };

    /// They come in an order in which they can be built: each inboard body is in the tree already.
    class Mobilizer {
    public:
        /// A free joint that the input did not have.
        bool isAddedBaseMobilizer() const { return joint().isAddedBaseJoint; }
        bool isSlaveMobilizer() const { return graph_->getBody(outboard_).isSlave(); }
        /// The joint's child is the inboard body.
        bool isReversedFromJoint() const { return isReversed_; }
        int getLevel() const { return graph_->getBody(outboard_).level; }
        int getNumFragments() const { return master().getNumFragments(); }
        void* getJointRef() const { return joint().userRef; }
        void* getInboardBodyRef() const { return graph_->getBody(inboard_).userRef; }
        /// Null for a slave.
        void* getOutboardBodyRef() const { return graph_->getBody(outboard_).userRef; }
        void* getOutboardMasterBodyRef() const { return master().userRef; }
        const std::string& getJointTypeName() const {
            return graph_->getJointType(joint().jointTypeNum).name;
        }
        void* getJointTypeRef() const { return graph_->getJointType(joint().jointTypeNum).userRef; }

    private:
        friend class MultibodyGraphMaker;
        const Joint& joint() const { return graph_->getJoint(joint_); }
        const Body& master() const {
            return graph_->getBody(isSlaveMobilizer() ? graph_->getBody(outboard_).master
                                                      : outboard_);
        }

        const MultibodyGraphMaker* graph_ = nullptr;
        int joint_ = -1;
        int inboard_ = -1;
        int outboard_ = -1;
        bool isReversed_ = false;
    };

    class LoopConstraint {
    public:
        void* getJointRef() const { return joint().userRef; }
        const std::string& getJointTypeName() const {
            return graph_->getJointType(joint().jointTypeNum).name;
        }
        void* getParentBodyRef() const { return graph_->getBody(joint().parentBodyNum).userRef; }
        void* getChildBodyRef() const { return graph_->getBody(joint().childBodyNum).userRef; }

    private:
        friend class MultibodyGraphMaker;
        const Joint& joint() const { return graph_->getJoint(joint_); }

        const MultibodyGraphMaker* graph_ = nullptr;
        int joint_ = -1;
    };

    /// It starts with the joint types "weld" and "free".
    MultibodyGraphMaker();
    MultibodyGraphMaker(const MultibodyGraphMaker& other);
    MultibodyGraphMaker& operator=(const MultibodyGraphMaker& other);
    ~MultibodyGraphMaker();

    // These two forget all that has been added.
    void setWeldJointTypeName(const std::string& name);
    void setFreeJointTypeName(const std::string& name);
    const std::string& getWeldJointTypeName() const { return getJointType(0).name; }
    const std::string& getFreeJointTypeName() const { return getJointType(1).name; }
    const std::string& getGroundBodyName() const { return getBody(0).name; }

    // Changing the bodies or the joints clears the graph.
    int addJointType(const std::string& name, int numMobilities,
                     bool haveGoodLoopJointAvailable = false, void* userRef = nullptr);
    void addBody(const std::string& name, double mass, bool mustBeBaseBody,
                 void* userRef = nullptr);
    void addJoint(const std::string& name, const std::string& type,
                  const std::string& parentBodyName, const std::string& childBodyName,
                  bool mustBeLoopJoint, void* userRef = nullptr);
    /// Also deletes its joints. Returns false if there is none of that name.
    bool deleteBody(const std::string& name);
    bool deleteJoint(const std::string& name);

    void generateGraph();
    void clearGraph();
    void dumpGraph(std::ostream& out) const;

    int getNumMobilizers() const;
    int getNumLoopConstraints() const;
    const Mobilizer& getMobilizer(int number) const;
    const LoopConstraint& getLoopConstraint(int number) const;

    // These include the slaves and the added joints. An unknown name has the number -1.
    int getNumBodies() const;
    int getNumJoints() const;
    int getNumJointTypes() const;
    const Body& getBody(int number) const;
    const Joint& getJoint(int number) const;
    const JointType& getJointType(int number) const;
    int getBodyNum(const std::string& name) const;
    int getJointNum(const std::string& name) const;
    int getJointTypeNum(const std::string& name) const;

private:
    struct Data;
    class Grower;

    carom::detail::Owned<Data> data_;
};

} // namespace SimTK::inline carom_abi
