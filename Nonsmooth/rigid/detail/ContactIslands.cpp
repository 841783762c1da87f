#include "Nonsmooth/rigid/detail/ContactIslands.h"

#include <numeric>

namespace carom::detail {

void ContactIslands::find(const ConeProblem& problem) {
    listLinks(problem);
    places_.assign(problem.nodes.size(), {});
    islands_.clear();
    // The islands point into these.
    nodes_.clear();
    nodes_.reserve(problem.nodes.size());
    contacts_.clear();
    contacts_.reserve(problem.contacts.capacity());
    for (int node = 0; node < std::ssize(places_); ++node)
        if (places_[node].island < 0 && linkStarts_[node] < linkStarts_[node + 1]) search(node);
}

void ContactIslands::listLinks(const ConeProblem& problem) {
    linkStarts_.assign(problem.nodes.size() + 1, 0);
    for (const ContactRows& contact : problem.contacts)
        for (const ContactSide& side : contact.sides)
            if (side.node >= 0) ++linkStarts_[side.node];
    std::partial_sum(linkStarts_.begin(), linkStarts_.end(), linkStarts_.begin());
    links_.resize(linkStarts_.back());
    for (int c = static_cast<int>(problem.contacts.size()) - 1; c >= 0; --c) {
        const int first = problem.contacts[c].sides[0].node,
                  second = problem.contacts[c].sides[1].node;
        links_[--linkStarts_[first]] = {c, second < 0 ? first : second};
        if (second >= 0) links_[--linkStarts_[second]] = {c, first};
    }
}

void ContactIslands::search(int root) {
    const std::size_t firstNode = nodes_.size(), firstContact = contacts_.size();
    const auto visit = [&](int node, int level) {
        places_[node] = {size(), level, static_cast<int>(nodes_.size() - firstNode)};
        nodes_.push_back(node);
    };
    visit(root, 0);
    std::size_t width = 1, endOfLevel = nodes_.size();
    for (std::size_t next = firstNode; next < nodes_.size(); ++next) {
        if (next == endOfLevel) {
            endOfLevel = nodes_.size();
            width = std::max(width, endOfLevel - next);
        }
        const int node = nodes_[next];
        const Place place = places_[node];
        for (int i = linkStarts_[node]; i < linkStarts_[node + 1]; ++i) {
            const auto [contact, other] = links_[i];
            if (places_[other].island < 0) visit(other, place.level + 1);
            if (places_[other].rank >= place.rank) contacts_.push_back(contact);
        }
    }
    islands_.push_back({std::span(nodes_).subspan(firstNode),
                        std::span(contacts_).subspan(firstContact), static_cast<int>(width)});
}

} // namespace carom::detail
