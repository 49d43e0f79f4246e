// What the tests in C share.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loci.h"

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == LOCI_STATUS_OK)
// The call fails with this status, says why, and leaves the world as it was.
#define REFUSED(call, status, words)                                                                                   \
    do {                                                                                                               \
        uint64_t before = hash();                                                                                      \
        CHECK((call) == LOCI_STATUS_##status);                                                                         \
        CHECK(strstr(loci_last_error(), words) != NULL);                                                               \
        CHECK(hash() == before);                                                                                       \
    } while (0)

static LociSimulation *sim;

static void check(int holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: not so: %s\nthe last error was: %s\n", file, line, condition, loci_last_error());
    exit(EXIT_FAILURE);
}

static uint64_t hash(void) {
    uint64_t answer;
    OK(loci_hash(sim, &answer));
    return answer;
}

static LociId find(const char *name) {
    LociId id;
    OK(loci_find(sim, name, &id));
    return id;
}

static LociSymbol symbol(const char *text) {
    LociSymbol found;
    OK(loci_symbol(text, &found));
    return found;
}

static LociThing thing(const char *name) {
    LociId id = find(name);
    LociThing answer;
    OK(loci_read(sim, &id, 1, &answer));
    return answer;
}

static LociStatus submit(LociCommand command) { return loci_submit(sim, &command, 1, NULL); }

static int freed_has(LociBuffer *buffer, const char *words) {
    int has = strstr(buffer->data, words) != NULL;
    loci_buffer_free(buffer);
    return has;
}
