// A tiny game loop. A player walks into the pub, takes over the bodies nearby, steals, sleeps, saves and loads.
// It gives the commands of examples/tiny_game.rs in the same frames, and prints the same hash.

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "loci.hpp"

using namespace std::chrono_literals;
namespace command = loci::command;
namespace place = loci::place;

namespace {

constexpr auto frame_time = 100ms;
constexpr auto patience = 30s;

struct Game {
    struct Act {
        LociIntent intent;
        loci::Time through;
    };

    loci::Simulation sim;
    // What each body is acting out, and when it will be through. A real game has a navmesh and animations for this.
    std::vector<Act> acting;

    template <class Test> void stop_acting(Test test) {
        acting.erase(std::remove_if(acting.begin(), acting.end(), test), acting.end());
    }

    void hear(const LociEvent &event, loci::Time now) {
        if (event.topic == LOCI_TOPIC_INTENT) {
            acting.push_back({event.intent, now + loci::Time(event.intent.takes)});
        } else if (event.topic == LOCI_TOPIC_CANCELLED) {
            stop_acting([&](const Act &it) { return it.intent.actor == event.actor && it.intent.ticket == event.ticket; });
        } else if (event.topic == LOCI_TOPIC_EMITTED) {
            std::cout << "heard " << loci::text_of(event.what) << '\n';
        }
    }

    void frame() {
        sim.advance(frame_time).value();
        const loci::Time now = sim.now().value();
        sim.each_event([&](const LociEvent &event) { hear(event, now); }).value();
        for (const auto &[intent, through] : acting) {
            // An answer just given may have changed another's mind.
            if (through > now || sim.read(intent.actor).value().intent.ticket != intent.ticket) continue;
            if (intent.to.area) {
                sim.submit(command::report(intent.actor, place::nearest(intent.to.area, intent.to.point))).value();
            }
            sim.submit(command::done(intent.actor, intent.ticket)).value();
        }
        stop_acting([&](const Act &it) { return it.through <= now; });
    }

    void play(std::chrono::seconds span) {
        for (auto frames = span / frame_time; frames > 0; --frames) frame();
    }

    LociId operator[](const char *name) const { return sim.find(name).value(); }

    void walk(LociId player, const char *area, LociPoint point) {
        sim.submit(command::report(player, place::nearest((*this)[area], point))).value();
        play(2s);
    }
};

} // namespace

int main() {
    const loci::World inn = loci::World::built_in("inn").value();
    Game game{loci::Simulation::start(inn, 1).value(), {}};
    loci::Simulation &sim = game.sim;
    sim.start_journal().value();
    sim.subscribe(loci::topics({LOCI_TOPIC_INTENT, LOCI_TOPIC_CANCELLED, LOCI_TOPIC_EMITTED})).value();
    sim.submit(command::observe(place::in(game["village"]))).value();
    const LociPlace gate = place::anchor(game["yard"], loci::symbol("gate"));
    const LociId player = sim.submit(command::spawn(loci::symbol("player"), gate)).value();

    game.walk(player, "yard", {0.0, 0.0, -2.5});
    game.walk(player, "pub", {0.2, 0.0, 0.4});
    LociQuery nearby{};
    nearby.flags = LOCI_QUERY_ACTORS;
    nearby.centre = place::in(player);
    nearby.distance = 8.0;
    std::vector<LociId> bodies;
    sim.select(nearby, bodies).value();
    bodies.erase(std::remove(bodies.begin(), bodies.end(), player), bodies.end());
    std::vector<LociCommand> takeovers;
    for (LociId body : bodies) takeovers.push_back(command::drive(body, patience));
    sim.submit_all(takeovers).value();
    std::cout << "driving " << bodies.size() << " bodies\n";
    game.play(60s);

    game.walk(player, "pub", {2.8, 0.0, 4.6});
    std::vector<LociOffer> offers;
    sim.offers(player, game["purse"], offers).value();
    for (const LociOffer &offer : offers) {
        const bool is_possible = offer.flags & LOCI_OFFER_POSSIBLE;
        std::cout << loci::text_of(offer.what) << ": "
                  << (is_possible ? "possible" : sim.obstacle(player, game["purse"], offer.what).value()) << '\n';
    }
    sim.submit(command::request(player, loci::symbol("steal"), game["purse"])).value();
    game.play(70s);
    for (LociId body : bodies) sim.submit(command::release(body)).value();

    game.walk(player, "loft", {1.0, 3.0, 1.0});
    sim.submit(command::request(player, loci::symbol("sleep"), game["cot"])).value();
    const loci::Time morning = sim.now().value() + 8h;
    LociFilter attack = loci::topics({LOCI_TOPIC_EMITTED});
    attack.named = loci::symbol("attacked");
    attack.about = player;
    if (sim.skip(8h, attack).value()) std::cout << "woken at " << sim.date().value() << '\n';
    sim.advance(morning - sim.now().value()).value();

    const loci::Buffer snapshot = sim.save().value();
    loci::Simulation loaded = loci::Simulation::from_bytes(snapshot.data(), snapshot.size()).value();
    loaded.advance(1h).value();
    std::cout << "hash " << std::hex << std::setfill('0') << std::setw(16) << loaded.hash().value() << '\n';

    loci::Simulation replayed = loci::Simulation::start(inn, 1).value();
    replayed.replay(sim.journal().value()).value();
    if (replayed.hash().value() != sim.hash().value()) {
        std::cerr << "the journal replays to another state\n";
        return EXIT_FAILURE;
    }
}
