// The state of synchronisation between cores.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "check/clock.hpp"
#include "check/sites.hpp"
#include "timing/signal.hpp"

namespace kukri::sim {

constexpr int kCrossCoreIds = 16;
/// The flags of mode 4 follow the others: a cube core has them twice, once for each vector core.
constexpr int kInboxes = 3 * kCrossCoreIds;

/// What a signal carries. It is empty unless the checker or the timing model is on.
struct Token {
    SharedKnowledge knowledge;
    SiteId site = kNoSite;
    timing::Signal* signal = nullptr;
};

/// A flag that several cores raise together: round k is complete after the k-th set of each.
class Rendezvous {
public:
    /// Returns the joint token if this completes the round.
    std::optional<Token> Arrive(int64_t round, int64_t participants, const Token& token)
    {
        Round& open = rounds_[round];
        open.token = {Join(open.token.knowledge, token.knowledge), token.site,
                      timing::Join(open.token.signal, token.signal)};
        if (++open.arrivals < participants) return std::nullopt;
        return rounds_.extract(round).mapped().token;
    }

private:
    struct Round {
        int64_t arrivals = 0;
        Token token;
    };
    std::map<int64_t, Round> rounds_;
};

/// The signals that have reached a core and that it has not yet waited for.
class Inbox {
public:
    void Push(Token token) { tokens_.emplace(delivered_++, std::move(token)); }
    Token Pop() { return tokens_.extract(tokens_.begin()).mapped(); }
    size_t Size() const { return tokens_.size(); }

private:
    std::map<int64_t, Token> tokens_; // unlike a deque, it costs nothing while empty
    int64_t delivered_ = 0;
};

using CrossCoreFlags = std::array<Rendezvous, kCrossCoreIds>;

struct CoreSignals {
    std::array<std::array<int64_t, kCrossCoreIds>, 3> sets{}; // by mode
    std::array<Inbox, kInboxes> inboxes;
    // By the address in GM through which they go.
    std::map<uint64_t, int64_t> barriersPassed, turnsTaken;
};

struct BlockSignals {
    CrossCoreFlags amongVectors, toVectors, toCube;
};

struct GridSignals {
    struct Barrier {
        Rendezvous rendezvous;
        int64_t completed = 0;
        std::array<Token, 2> tokens; // no core can be more than one round behind
    };
    struct Turns {
        int64_t finished = 0;
        Token token;
    };

    CrossCoreFlags amongCubes, amongVectors;
    // By the address in GM through which they go.
    std::map<uint64_t, Barrier> barriers;
    std::map<uint64_t, Token> batons;
    std::map<uint64_t, Turns> turns;
};

} // namespace kukri::sim
