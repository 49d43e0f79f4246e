// A tiny game loop. A player walks into the pub, takes over the bodies nearby, steals, sleeps, saves and loads.
// It gives the commands of examples/tiny_game.rs in the same frames, and prints the same hash.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loci.h"

#define FRAME (100 * LOCI_MILLISECOND)
#define PATIENCE (30 * LOCI_SECOND)
enum { BODIES_MAX = 32, EVENTS_AT_ONCE = 16, OFFERS_MAX = 16 };

typedef struct Game {
    LociSimulation *sim;
    // What each body is acting out, and when it will be through. A real game has a navmesh and animations for this.
    struct Act {
        LociIntent intent;
        LociTime through;
    } acting[BODIES_MAX];
    size_t acting_count;
} Game;

static void quit(const char *cause) {
    fprintf(stderr, "%s\n", cause);
    exit(EXIT_FAILURE);
}

static void must(LociStatus status) {
    if (status != LOCI_STATUS_OK) quit(loci_last_error());
}

static LociSymbol symbol(const char *text) {
    LociSymbol found;
    must(loci_symbol(text, &found));
    return found;
}

static LociId find(const Game *game, const char *name) {
    LociId id;
    must(loci_find(game->sim, name, &id));
    return id;
}

static LociTime now(const Game *game) {
    LociTime time;
    must(loci_now(game->sim, &time));
    return time;
}

static LociId submit(Game *game, LociCommand command) {
    LociReceipt receipt;
    must(loci_submit(game->sim, &command, 1, &receipt));
    return receipt.spawned;
}

static LociCommand report(LociId actor, LociId area, LociPoint point) {
    LociPlace place = {.holder = area, .within = LOCI_WITHIN_NEAR, .point = point};
    return (LociCommand){.verb = LOCI_VERB_REPORT, .subject = actor, .place = place};
}

static void stop_acting(Game *game, size_t index) {
    memmove(&game->acting[index], &game->acting[index + 1], (--game->acting_count - index) * sizeof(struct Act));
}

static void hear(Game *game, const LociEvent *event, LociTime time) {
    switch (event->topic) {
    case LOCI_TOPIC_INTENT:
        if (game->acting_count == BODIES_MAX) quit("too many bodies are acting");
        game->acting[game->acting_count++] = (struct Act){event->intent, time + event->intent.takes};
        break;
    case LOCI_TOPIC_CANCELLED:
        for (size_t index = game->acting_count; index-- > 0;) {
            const LociIntent *intent = &game->acting[index].intent;
            if (intent->actor == event->actor && intent->ticket == event->ticket) stop_acting(game, index);
        }
        break;
    case LOCI_TOPIC_EMITTED:
        printf("heard %s\n", loci_symbol_text(event->what));
        break;
    default:
        break;
    }
}

static void answer(Game *game, const LociIntent *intent) {
    // An answer just given may have changed another's mind.
    LociThing body;
    must(loci_read(game->sim, &intent->actor, 1, &body));
    if (body.intent.ticket != intent->ticket) return;

    LociCommand commands[2];
    size_t count = 0;
    if (intent->to.area) commands[count++] = report(intent->actor, intent->to.area, intent->to.point);
    commands[count++] = (LociCommand){.verb = LOCI_VERB_DONE, .subject = intent->actor, .ticket = intent->ticket};
    must(loci_submit(game->sim, commands, count, NULL));
}

static void frame(Game *game) {
    must(loci_advance(game->sim, FRAME));
    LociTime time = now(game);
    LociEvent events[EVENTS_AT_ONCE];
    size_t count;
    do {
        must(loci_drain_events(game->sim, events, EVENTS_AT_ONCE, &count));
        for (size_t index = 0; index < count; index++) hear(game, &events[index], time);
    } while (count == EVENTS_AT_ONCE);

    for (size_t index = 0; index < game->acting_count;) {
        if (game->acting[index].through <= time) {
            answer(game, &game->acting[index].intent);
            stop_acting(game, index);
        } else {
            index++;
        }
    }
}

static void play(Game *game, int seconds) {
    for (int frames = 0; frames < seconds * 10; frames++) frame(game);
}

static void walk(Game *game, LociId player, const char *area, LociPoint point) {
    submit(game, report(player, find(game, area), point));
    play(game, 2);
}

static void request(Game *game, LociId player, const char *what, const char *target) {
    LociId id = find(game, target);
    submit(game, (LociCommand){.verb = LOCI_VERB_REQUEST, .subject = player, .what = symbol(what), .target = id});
}

static size_t bodies_near(const Game *game, LociId player, LociId bodies[BODIES_MAX]) {
    LociQuery nearby = {.flags = LOCI_QUERY_ACTORS, .centre = {.holder = player}, .distance = 8.0};
    size_t total, count = 0;
    must(loci_select(game->sim, &nearby, bodies, BODIES_MAX, &total));
    for (size_t index = 0; index < total && index < BODIES_MAX; index++) {
        if (bodies[index] != player) bodies[count++] = bodies[index];
    }
    return count;
}

static void command_all(Game *game, const LociId *bodies, size_t count, LociCommand command) {
    LociCommand commands[BODIES_MAX] = {0};
    for (size_t index = 0; index < count; index++) {
        commands[index] = command;
        commands[index].subject = bodies[index];
    }
    must(loci_submit(game->sim, commands, count, NULL));
}

static void list_offers(const Game *game, LociId player, LociId target) {
    LociOffer offers[OFFERS_MAX];
    size_t total;
    must(loci_offers(game->sim, player, target, offers, OFFERS_MAX, &total));
    for (size_t index = 0; index < total && index < OFFERS_MAX; index++) {
        LociBuffer obstacle;
        must(loci_obstacle(game->sim, player, target, offers[index].what, &obstacle));
        const char *verdict = offers[index].flags & LOCI_OFFER_POSSIBLE ? "possible" : obstacle.data;
        printf("%s: %s\n", loci_symbol_text(offers[index].what), verdict);
        loci_buffer_free(&obstacle);
    }
}

static void sleep_eight_hours(Game *game, LociId player) {
    LociTime morning = now(game) + 8 * LOCI_HOUR;
    LociFilter attack = {.topics = LOCI_TOPIC_BIT(LOCI_TOPIC_EMITTED), .named = symbol("attacked"), .about = player};
    LociEvent event;
    must(loci_skip(game->sim, 8 * LOCI_HOUR, &attack, &event));
    if (event.topic != LOCI_TOPIC_NONE) {
        LociBuffer date;
        must(loci_date(game->sim, &date));
        printf("woken at %s\n", date.data);
        loci_buffer_free(&date);
    }
    must(loci_advance(game->sim, morning - now(game)));
}

static uint64_t hash_of(const LociSimulation *sim) {
    uint64_t hash;
    must(loci_hash(sim, &hash));
    return hash;
}

static void save_and_load(const Game *game) {
    LociBuffer snapshot;
    LociSimulation *loaded;
    must(loci_save_bytes(game->sim, &snapshot));
    must(loci_simulation_from_bytes(snapshot.data, snapshot.size, NULL, &loaded));
    loci_buffer_free(&snapshot);
    must(loci_advance(loaded, LOCI_HOUR));
    printf("hash %016" PRIx64 "\n", hash_of(loaded));
    loci_simulation_free(loaded);
}

static void replay(const Game *game, const LociWorld *inn) {
    LociBuffer journal;
    LociSimulation *replayed;
    must(loci_journal(game->sim, &journal));
    must(loci_simulation_new(inn, 1, &replayed));
    must(loci_replay(replayed, journal.data));
    if (hash_of(replayed) != hash_of(game->sim)) quit("the journal replays to another state");
    loci_simulation_free(replayed);
    loci_buffer_free(&journal);
}

int main(void) {
    if (loci_abi_version() < LOCI_ABI_VERSION) quit("the library is older than its header");
    LociWorld *inn;
    Game game = {0};
    must(loci_world_built_in("inn", NULL, 0, &inn));
    must(loci_simulation_new(inn, 1, &game.sim));
    must(loci_start_journal(game.sim));

    LociFilter filter = {0};
    filter.topics =
        LOCI_TOPIC_BIT(LOCI_TOPIC_INTENT) | LOCI_TOPIC_BIT(LOCI_TOPIC_CANCELLED) | LOCI_TOPIC_BIT(LOCI_TOPIC_EMITTED);
    LociSubscription subscription;
    must(loci_subscribe(game.sim, &filter, &subscription));
    must(loci_submit_text(game.sim, "observe village", NULL));
    LociPlace gate = {.holder = find(&game, "yard"), .within = LOCI_WITHIN_ANCHOR, .anchor = symbol("gate")};
    LociId player = submit(&game, (LociCommand){.verb = LOCI_VERB_SPAWN, .what = symbol("player"), .place = gate});

    walk(&game, player, "yard", (LociPoint){0.0, 0.0, -2.5});
    walk(&game, player, "pub", (LociPoint){0.2, 0.0, 0.4});
    LociId bodies[BODIES_MAX];
    size_t body_count = bodies_near(&game, player, bodies);
    command_all(&game, bodies, body_count, (LociCommand){.verb = LOCI_VERB_DRIVE, .patience = PATIENCE});
    printf("driving %zu bodies\n", body_count);
    play(&game, 60);

    walk(&game, player, "pub", (LociPoint){2.8, 0.0, 4.6});
    list_offers(&game, player, find(&game, "purse"));
    request(&game, player, "steal", "purse");
    play(&game, 70);
    command_all(&game, bodies, body_count, (LociCommand){.verb = LOCI_VERB_RELEASE});

    walk(&game, player, "loft", (LociPoint){1.0, 3.0, 1.0});
    request(&game, player, "sleep", "cot");
    sleep_eight_hours(&game, player);
    save_and_load(&game);
    replay(&game, inn);

    loci_simulation_free(game.sim);
    loci_world_free(inn);
    return EXIT_SUCCESS;
}
