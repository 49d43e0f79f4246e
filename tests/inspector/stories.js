// Tests that each have a world and a tab of their own, in one browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { copyOf, launch, Studio } from "./studio.js";

const browser = await launch();
after(() => browser.close());

async function tell(words, story, files) {
  const studio = await Studio.open(browser, words);
  try {
    await story(studio, studio.page, files);
    assert.deepEqual(studio.errors, []);
  } finally {
    await studio.close();
  }
}

/** In a built-in world, with the words of `loci view`. */
export function inWorld(name, words, story) {
  test(name, () => tell(words, story));
}

export function inTheValley(name, words, story) {
  inWorld(name, ["valley", ...words], story);
}

/** In a copy of a world's folder, whose files the story is given. */
export function inACopy(original, name, story, prepare = () => {}) {
  test(name, () => {
    const folder = copyOf(original);
    const files = {
      path: (name) => path.join(folder, name),
      read: (name) => fs.readFileSync(files.path(name), "utf8"),
      write: (name, text) => fs.writeFileSync(files.path(name), text),
      change: (name, from, to) => files.write(name, files.read(name).replaceAll(from, to)),
    };
    prepare(files);
    return tell([folder], story, files);
  });
}

export function inTheQuarry(name, story, prepare) {
  inACopy("tests/inspector/quarry", name, story, prepare);
}

/** Finds a thing in a scene. */
export const thing = (name) => (scene) => scene.things.find((figure) => figure.name === name);
export const actor = (name) => (scene) => scene.actors.find((figure) => figure.name === name);
