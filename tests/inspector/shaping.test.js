// Shaping a small world: commands, stopping time, the player, and its files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { inTheQuarry, thing } from "./stories.js";
import { copyOf, LOCI } from "./studio.js";

inTheQuarry("a blocked mason stops time, is listed, and goes on with 750 stones", async (studio, page) => {
  await studio.button("Pause when").click();
  await page.getByLabel("Pause when anybody is blocked").click();
  await studio.until(({ clock }) => clock.breaks.blocked);
  await studio.type("Go to a time", "+3h");
  await studio.sees(".notice.stopped", /mason is blocked in build/);
  await studio.sees(".clock time", /^08:1[89]/);
  await studio.goTo("day 2 12:00", "12:00:00");
  await studio.tab("Stalled");
  await studio.sees('section[data-key^="Stalled"]', /mason.*build.*stone/);

  await studio.visit("cart");
  await studio.type("Amount", "750");
  await studio.sees(".meters", /stone\s*750/);
  await studio.goTo("+1h", "13:00:00");
  const wall = await studio.until(thing("wall"));
  assert.ok(wall.goods[0][1] > 100, String(wall.goods));
});

inTheQuarry("time steps one event, and stops at the instant that a condition turns true", async (studio) => {
  await studio.visit("mason");
  await studio.button("Step one event").click();
  await studio.sees(".notice.stopped", "began haul");
  await studio.button("Step one event").click();
  await studio.sees(".notice.stopped", "did unload on cart");

  await studio.button("Pause when").click();
  await studio.type("Condition", "mason.hungr > 10");
  await studio.sees(".notice.bad", "hunger");
  // Hunger rises by 5 an hour from 0, with no event to mark it.
  await studio.type("Condition", "mason.hunger >= 12.5");
  await studio.sees(".popover code", "12.5");
  await studio.type("Go to a time", "+1d");
  await studio.sees(".notice.stopped", "has become true");
  assert.equal((await studio.scene()).clock.time, 2.5 * 3600_000);
});

inTheQuarry("things are changed, spawned, moved and removed, and a save has it all", async (studio, page, files) => {
  await studio.visit("gate");
  await page.getByRole("switch", { name: "opened" }).click();
  await studio.until((scene) => thing("gate")(scene).open);
  await studio.button("Spawn a thing").click();
  await page.getByLabel("Kind").selectOption("key");
  await studio.clickTile("yard", [3, 1]);
  await studio.sees("#subject h2", "spawned-1");
  // Its full name is after the settlement, which is named for its first area.
  await studio.button("Move").click();
  await studio.clickTile("yard", [8, 3]);
  await studio.until((scene) => thing("hut-1/spawned-1")(scene)?.at[0] > thing("gate")(scene).at[0]);

  const [download] = await Promise.all([page.waitForEvent("download"), studio.button("Save").click()]);
  await download.saveAs(files.path("saved.loci"));
  const saved = JSON.parse(execFileSync(LOCI, ["show", files.path("saved.loci"), "--json"]));
  assert.deepEqual([saved.things["hut-1/spawned-1"].tile, saved.things.gate.props.opened], [[8, 3], true]);

  await studio.button("Remove").click();
  await studio.until((scene) => !thing("hut-1/spawned-1")(scene));
  await page.getByLabel("Load").setInputFiles(files.path("world.toml"));
  await studio.sees(".notice.bad", "not a loci snapshot");
  await page.getByLabel("Load").setInputFiles(files.path("saved.loci"));
  await studio.until(thing("hut-1/spawned-1"));
});

inTheQuarry("the player walks, is stopped by a shut door, opens it and takes a path", async (studio, page) => {
  await studio.button("Command").click();
  await studio.type("Command", "do remove mason");
  await page.keyboard.press("Escape");
  await studio.button("Walk as the player").click();
  await studio.clickTile("yard", [3, 2]);
  await studio.sees(".player", "You are the player");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await studio.sees(".notice", "gate is shut");
  await studio.button("open gate").click();
  await studio.until((scene) => thing("gate")(scene).open);
  for (const key of [...Array(6).fill("ArrowRight"), "ArrowDown"]) await page.keyboard.press(key);
  await studio.button("Go to hut-2").click();
  await studio.sees(".about", "in hut-2");
});

inTheQuarry(
  "painted walls and placed things are written back, and all else in the files stays",
  async (studio, page, files) => {
    const [world, hut] = [files.read("world.toml"), files.read("prefabs/hut.toml")];
    await studio.button("Paint walls in the files").click();
    await page.mouse.move(...(await studio.pixelOfTile("yard", [7, 1])));
    await page.mouse.down();
    await page.mouse.move(...(await studio.pixelOfTile("yard", [10, 1])));
    await page.mouse.up();
    await studio.sees(".notice", "3 tiles of wall in world.toml");
    assert.equal(files.read("world.toml"), world.replace("#m...#....w#", "#m...#.###w#"));

    await studio.button("Place a thing in the files").click();
    await page.getByLabel("Kind").selectOption("bed");
    await studio.clickTile("hut-1", [1, 2]);
    await studio.until(thing("hut-2/bed_1"));
    assert.equal(files.read("prefabs/hut.toml"), `${hut}\r\n[thing.bed_1]\r\nkind = "bed"\r\nat = [1, 2]\r\n`);

    // A wall on the bed would be a mistake in the world, and so is never written.
    await studio.button("Paint walls in the files").click();
    await studio.clickTile("hut-2", [1, 2]);
    await studio.sees(".notice.bad", "hut.toml");
    await studio.clickTile("hut-2", [3, 1]);
    await studio.sees(".notice", "1 tile of wall in prefabs/hut.toml");
    assert.ok(files.read("prefabs/hut.toml").startsWith(hut.replace("#...#", "#..##")));

    for (const edit of ["1 tile", "bed_1", "3 tiles"]) await page.getByRole("button", { name: `Undo ${edit}` }).click();
    await studio.until(({ files }) => !files.undo);
    assert.deepEqual([files.read("world.toml"), files.read("prefabs/hut.toml")], [world, hut]);
  },
  (files) => {
    files.change("prefabs/hut.toml", "\n", "\r\n");
    files.change("prefabs/hut.toml", "[prefab]", "\ufeff[prefab]");
  },
);

inTheQuarry(
  "a file outside the world's folder is never written",
  async (studio, page, files) => {
    const hut = files.read("prefabs/hut.toml");
    await studio.button("Paint walls in the files").click();
    await studio.clickTile("hut-1", [1, 1]);
    await studio.sees(".notice.bad", "not in the world's folder");
    assert.equal(files.read("prefabs/hut.toml"), hut);
  },
  (files) => {
    fs.rmSync(files.path("prefabs"), { recursive: true });
    fs.symlinkSync(copyOf("tests/inspector/quarry/prefabs"), files.path("prefabs"));
  },
);

inTheQuarry(
  "a changed file reloads, and a wrong one is shown while the old world goes on",
  async (studio, page, files) => {
    await studio.goTo("+10m", "08:10:00");
    files.change("world.toml", 'kind = "wall"', 'kind = "wal"');
    await studio.sees(".mistakes", /world.toml:\d+ unknown kind `wal`/);
    await studio.sees(".mistakes mark", "wal");
    await studio.goTo("+5m", "08:15:00");

    files.change("world.toml", 'kind = "wal"', 'kind = "wall"');
    fs.writeFileSync(files.path("more.toml"), '[thing.stool]\nkind = "seat"\nin = "yard"\nat = [3, 3]\n');
    await studio.sees(".notice", /Reloaded.*added thing stool/s);
    await page.locator(".mistakes").waitFor({ state: "detached" });
    assert.deepEqual((await studio.until(thing("wall"))).goods, [["stone", 20]], "what was laid is kept");

    await studio.goTo("-10m", "08:05:00");
    await studio.until((scene) => !thing("stool")(scene));
    await studio.button("Go on from here").click();
    await studio.until(thing("stool"));
  },
);

inTheQuarry("a world's text stays text", async (studio, page) => {
  await studio.sees("h1", "<img src=x");
  await studio.visit("cart");
  assert.equal(await page.getByLabel("motto").inputValue(), "<b>heave</b>");
  await studio.button("Command").click();
  await studio.type("Command", "observe <img/src=x>");
  await studio.sees(".notice.bad", "<img/src=x>");
  assert.equal(await page.locator("img").count(), 0);
});
