// Measures how fluid the page is while 100,000 villagers live. Run it with LOCI set to a release build.

import assert from "node:assert/strict";
import { launch, Studio } from "./studio.js";

const WATCH_MS = 15_000;
assert.ok(process.env.LOCI, "set LOCI to a release build");

/** Runs in the page: the gaps between painted frames, and the scenes' waits and sizes. */
async function watch(span) {
  performance.setResourceTimingBufferSize(1e5);
  performance.clearResourceTimings();
  const gaps = [];
  for (let first = await new Promise(requestAnimationFrame), last = first; last - first < span;) {
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  const answers = performance.getEntriesByType("resource");
  return {
    gaps,
    waits: answers.map(({ duration }) => duration),
    sizes: answers.map(({ encodedBodySize }) => encodedBodySize / 1000),
  };
}

const at = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))].toFixed(0);

const WORLDS = [
  {
    words: ["valley", "--set", "area.village.count=3847", "--set", "world.start=17:10"],
    start: ["+20m", "17:30:00"],
    views: {
      "all 3,847 villages": () => {},
      "one village": (studio) => studio.visit("village-2000"),
      "an actor, with its mind": (studio) => studio.visit("village-2000/anna"),
    },
  },
  {
    words: ["march", "--set", "area.barony.count=317"],
    commands: ["do barony-150/camp.is_alarmed = true"],
    start: ["10:00", "10:00:00"],
    views: {
      "all 317 baronies": () => {},
      "one barony, with its history": (studio) => studio.visit("barony-150").then(() => studio.tab("History")),
      "the same, with the table of all bakers": async (studio) => {
        await studio.button("People").click();
        await studio.page.getByLabel("Of kind").selectOption("baker");
      },
      "the same, as fast as it goes": (studio) => studio.type("Speed", "3600"),
    },
  },
  { words: ["town"], start: ["08:00", "08:00:00"], views: { "the whole town": () => {} } },
];

const browser = await launch();
console.log(
  "| in view | frames a second | a frame, 99th percentile | an answer, median | 99th percentile | largest | world seconds a second |",
);
for (const { words, commands = [], start, views } of WORLDS) {
  const studio = await Studio.open(browser, words, { reducedMotion: "no-preference" });
  for (const line of commands) await studio.command(line);
  await studio.goTo(...start);
  await studio.type("Speed", "30");
  await studio.button("Play").click();
  for (const [view, go] of Object.entries(views)) {
    await go(studio);
    const before = (await studio.scene()).clock.time;
    const { gaps, waits, sizes } = await studio.page.evaluate(watch, WATCH_MS);
    const speed = ((await studio.scene()).clock.time - before) / WATCH_MS;
    const rate = (1000 * gaps.length) / WATCH_MS;
    const times = [at(gaps, 0.99), at(waits, 0.5), at(waits, 0.99)].map((time) => `${time} ms`);
    console.log(`| ${[view, rate.toFixed(0), ...times, `${at(sizes, 1)} KB`, speed.toFixed(0)].join(" | ")} |`);
  }
  assert.deepEqual(studio.errors, []);
  await studio.close();
}
await browser.close();
