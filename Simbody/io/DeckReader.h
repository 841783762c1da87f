// Solver decks in the XML of MotionSolve. docs/decks.md lists what they may hold.
#pragma once

#include "Simbody/analyses/Deck.h"

#include <string_view>

namespace carom {

/// It takes ASCII, UTF-8 and UTF-16, up to 16 MiB.
Deck readDeck(const std::string& path);
/// The same for the bytes of a file. Messages use the name.
Deck parseDeck(std::string_view bytes, const std::string& name = "deck");

} // namespace carom
