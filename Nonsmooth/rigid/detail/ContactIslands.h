// Splits a ConeProblem into islands, by a breadth-first search. Its order keeps the neighbours of
// a node near it, which gives the Newton solver a narrow band and the threads their slabs.
#pragma once

#include "Nonsmooth/rigid/detail/ConeProblem.h"

namespace carom::detail {

class ContactIslands {
public:
    void find(const ConeProblem& problem);

    int size() const { return static_cast<int>(islands_.size()); }
    const ContactIsland& operator[](int index) const { return islands_[index]; }
    int countLevels(int index) const { return levelOf(islands_[index].nodes.back()) + 1; }
    /// -1 for a node without contacts.
    int islandOf(int node) const { return places_[node].island; }
    /// Its distance from the first node of its island. A contact spans at most two levels.
    int levelOf(int node) const { return places_[node].level; }
    /// Among the nodes of its island.
    int rankOf(int node) const { return places_[node].rank; }

private:
    struct Link {
        int contact, other;
    };
    struct Place {
        int island = -1, level = 0, rank = 0;
    };

    void listLinks(const ConeProblem& problem);
    void search(int root);

    std::vector<int> linkStarts_, nodes_, contacts_;
    std::vector<Link> links_;
    std::vector<Place> places_;
    std::vector<ContactIsland> islands_;
};

} // namespace carom::detail
