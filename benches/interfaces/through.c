// The features through the C library. trial.rs tells what the arguments are, and how a feature is timed.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "loci.h"

enum { ROUNDS = 3, FRAMES = 600, EVENTS_ROOM = 256, THINGS_ROOM = 1 << 16, SNAPSHOT_ROOM = 1 << 28 };
static const double ROUND_SECONDS = 0.05;

static const char *path, *settings[2];
static char *snapshot, effect[512];
static size_t snapshot_size;
static LociWorld *patched;
static LociSimulation *sim;
static LociId area, actor, ids[THINGS_ROOM];
static LociSymbol good;
static LociThing things[THINGS_ROOM];
static LociBuffer buffer;

static void must(LociStatus status) {
    if (status == LOCI_STATUS_OK) return;
    fprintf(stderr, "error: %s\n", loci_last_error());
    exit(1);
}

static void discard(LociStatus status) {
    must(status);
    loci_buffer_free(&buffer);
}

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void once(const char *feature, int count, void (*prepare)(void), void (*work)(void)) {
    for (int round = 0; round < ROUNDS; round++) {
        if (prepare) prepare();
        double began = cpu_seconds();
        for (int nth = 0; nth < count; nth++) work();
        printf("%s %g\n", feature, (cpu_seconds() - began) / count);
        loci_simulation_free(sim);
    }
}

static void often(const char *feature, void (*work)(void)) {
    for (int count = 1, rounds = 0; rounds < ROUNDS;) {
        double began = cpu_seconds();
        for (int nth = 0; nth < count; nth++) work();
        double took = cpu_seconds() - began;
        if (took < ROUND_SECONDS) {
            count *= 4;
        } else {
            printf("%s %g\n", feature, took / count);
            rounds++;
        }
    }
}

static void start(void) {
    LociWorld *world;
    must(loci_world_from_path(path, settings, 1, &world));
    must(loci_simulation_new(world, 1, &sim));
    loci_world_free(world);
}

static void load(void) { must(loci_simulation_from_bytes(snapshot, snapshot_size, NULL, &sim)); }
static void patch(void) { must(loci_simulation_from_bytes(snapshot, snapshot_size, patched, &sim)); }
static void hour(void) { must(loci_advance(sim, LOCI_HOUR)); }

static void listen(void) {
    LociSubscription subscription;
    load();
    must(loci_subscribe(sim, &(LociFilter){0}, &subscription));
}

static void events(void) {
    static LociEvent room[EVENTS_ROOM];
    hour();
    for (size_t count = EVENTS_ROOM; count == EVENTS_ROOM;) must(loci_drain_events(sim, room, EVENTS_ROOM, &count));
}

static void watch(void) {
    load();
    must(loci_submit(sim, &(LociCommand){.verb = LOCI_VERB_OBSERVE, .place = {.holder = area}}, 1, NULL));
}

static void read_all(uint32_t flags) {
    size_t total;
    must(loci_select(sim, &(LociQuery){.flags = flags}, ids, THINGS_ROOM, &total));
    if (total > THINGS_ROOM) abort();
    must(loci_read(sim, ids, total, things));
}

static void frame(void) {
    must(loci_advance(sim, LOCI_SECOND / 2));
    read_all(LOCI_QUERY_ACTORS | LOCI_QUERY_EXPANDED);
}

static void save(void) { discard(loci_save_bytes(sim, &buffer)); }
static void hash(void) { must(loci_hash(sim, &(uint64_t){0})); }
static void read_good(void) { must(loci_goods(sim, &actor, 1, good, &(uint64_t){0})); }
static void actors(void) { read_all(LOCI_QUERY_ACTORS); }
static void area_state(void) { discard(loci_state_json(sim, area, &buffer)); }
static void state(void) { discard(loci_state_json(sim, 0, &buffer)); }
static void why(void) { discard(loci_why(sim, actor, &buffer)); }
static void recall(void) { discard(loci_recall(sim, actor, &(LociRecall){0}, &buffer)); }
static void apply(void) { must(loci_submit_text(sim, effect, &(LociId){0})); }

int main(int count, char **arguments) {
    FILE *file = count == 8 ? fopen(arguments[4], "rb") : NULL;
    if (!file || !(snapshot = malloc(SNAPSHOT_ROOM))) return 2;
    snapshot_size = fread(snapshot, 1, SNAPSHOT_ROOM, file);
    fclose(file);
    path = arguments[1], settings[0] = arguments[2], settings[1] = arguments[3];
    snprintf(effect, sizeof effect, "do make 1 %s in %s", arguments[7], arguments[6]);
    must(loci_world_from_path(path, settings, 2, &patched));
    load();
    must(loci_find(sim, arguments[5], &area));
    must(loci_find(sim, arguments[6], &actor));
    must(loci_symbol(arguments[7], &good));
    loci_simulation_free(sim);

    once("start", 1, NULL, start);
    once("load", 1, NULL, load);
    once("patch", 1, NULL, patch);
    once("hour", 1, load, hour);
    once("events", 1, listen, events);
    once("frame", FRAMES, watch, frame);

    load();
    often("save", save);
    often("hash", hash);
    often("good", read_good);
    often("actors", actors);
    often("area", area_state);
    often("state", state);
    often("why", why);
    often("recall", recall);
    often("effect", apply);
    return 0;
}
