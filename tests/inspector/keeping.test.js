// No work is lost: lived time, the player, and edits to the files.

import assert from "node:assert/strict";
import { actor, inACopy, inTheQuarry, inTheValley, thing } from "./stories.js";
import { loci } from "./studio.js";

const HOUR = 3600_000;
const withoutPlayers = (files) =>
  files.write("world.toml", '[area.yard]\nmap = """\n######\n#....#\n#....#\n######\n"""\n[kind.cart]\n');
const inABareYard = (name, story) => inTheQuarry(name, story, withoutPlayers);

async function enterAt(studio, area, tile) {
  await studio.button("Walk as the player").click();
  await studio.clickTile(area, tile);
}

async function place(studio, kind, area, tile) {
  await studio.button("Place a thing in the files").click();
  await studio.page.getByLabel("Kind", { exact: true }).selectOption(kind);
  await studio.clickTile(area, tile);
}

inABareYard("a refused entry in the past changes nothing", async (studio) => {
  await studio.goTo("+3h", /:00:00/);
  await studio.goTo("-2h", /:00:00/);
  const before = await studio.scene();
  await enterAt(studio, "yard", [0, 0]);
  await studio.sees(".notice.bad", "refused");
  await studio.settled();
  const after = await studio.scene();
  assert.deepEqual([after.clock, after.edition], [before.clock, before.edition]);
  assert.deepEqual(after.clock.span, [0, 3 * HOUR]);
});

inTheQuarry("files that are saved while the past is shown wait for the latest moment", async (studio, page, files) => {
  await studio.goTo("+3h", "11:00:00");
  await studio.goTo("-2h", "09:00:00");
  files.write("more.toml", '# A comment, and a seat.\n[thing.stool]\nkind = "seat"\nin = "yard"\nat = [3, 3]\n');
  await studio.sees(".notice", "The files have changed");
  const { clock } = await studio.scene();
  assert.deepEqual([clock.span, clock.aside, thing("stool")(await studio.scene())], [[0, 3 * HOUR], [], undefined]);
  await studio.button("Back to the latest").click();
  assert.equal((await studio.until((scene) => thing("stool")(scene) && scene)).clock.time, 3 * HOUR);
  await page.locator('.notice[data-key="waiting"]').waitFor({ state: "detached" });
});

inTheQuarry("a change in the past sets the future aside, until that is given up", async (studio, page) => {
  await studio.goTo("+1h", "09:00:00");
  await studio.command("do make 500 stone in cart");
  await studio.goTo("+2h", "11:00:00");
  const [saved, hash] = [await studio.save(), (file) => loci("resume", file, "--for", "0s").hash];
  await studio.goTo("day 1 08:30", "08:30:00");
  await studio.command("do remove cart");
  await studio.sees(".notice", "What was lived up to day 1, 11:00 is kept");
  await studio.button("Return to it").click();
  await studio.sees(".clock time", "11:00:00");
  await studio.settled();
  assert.equal(hash(await studio.save()), hash(saved));

  await studio.load(saved);
  await studio.button("2 set aside").click();
  assert.deepEqual(await studio.texts(".popover .grow"), ["Lived up to day 1, 11:00", "Lived up to day 1, 08:30"]);
  await studio.button("Give up").first().click();
  await studio.button("1 set aside").waitFor();
  await studio.button("Return").click();
  await studio.sees(".clock time", "08:30:00");
  await studio.until((scene) => !thing("cart")(scene) && thing("wall")(scene));
  assert.equal(await page.locator(".notice.bad").count(), 0);
});

inTheQuarry("a removal is undone at the first instant", async (studio) => {
  await studio.visit("cart");
  await studio.button("Remove").click();
  await studio.until((scene) => !thing("cart")(scene));
  await studio.button("Undo").click();
  await studio.sees(".meters", /stone\s*30/);
  assert.deepEqual((await studio.until((scene) => thing("cart")(scene) && scene)).clock.marks, []);
});

inTheQuarry("an earlier removal is undone too, and what followed it is set aside", async (studio, page) => {
  for (const name of ["cart", "mason"]) {
    await studio.visit(name);
    await studio.tab("State");
    await studio.button("Remove").click();
    await studio.sees(".notice", `Removed ${name}`);
  }
  await page.locator(".notice", { hasText: "Removed cart" }).getByRole("button", { name: "Undo" }).click();
  await studio.sees(".meters", /stone\s*30/);
  await studio.visit("mason");
  await studio.button("1 set aside").click();
  await studio.button("Return").click();
  await studio.until((scene) => !thing("cart")(scene) && !actor("mason")(scene));
});

inABareYard(
  "the player outlasts the page and a snapshot, and the files go on reloading",
  async (studio, page, files) => {
    const stands = async () => (await studio.until(actor("yard/spawned-1"))).at[0];
    const walksRight = async () => {
      await studio.sees(".player", "You are the player");
      const from = await stands();
      await page.keyboard.press("ArrowRight");
      await studio.until(async () => (await stands()) === from + 1);
    };
    await enterAt(studio, "yard", [1, 1]);
    await studio.sees(".player", "You are the player");
    await page.reload();
    await walksRight();

    const saved = await studio.save();
    await studio.button("Leave").click();
    await page.locator(".player").waitFor({ state: "detached" });
    await studio.load(saved);
    await walksRight();
    files.write("more.toml", '[thing.barrow]\nkind = "cart"\nin = "yard"\nat = [4, 2]\n');
    await studio.until(thing("barrow"));
    await walksRight();
  },
);

inTheQuarry("a placed player is undone, and a double click places one thing", async (studio, page, files) => {
  const world = files.read("world.toml");
  await place(studio, "player", "yard", [3, 2]);
  await studio.until(actor("player_1"));
  await page.getByRole("button", { name: "Undo player_1" }).click();
  await studio.until((scene) => !actor("player_1")(scene));
  assert.equal(files.read("world.toml"), world);

  await page.getByLabel("Kind", { exact: true }).selectOption("seat");
  await page.mouse.dblclick(...(await studio.pixelOfTile("yard", [8, 2])));
  await studio.until(thing("seat_1"));
  await studio.settled();
  assert.equal(files.read("world.toml").match(/thing\.seat_/g).length, 1);
  assert.equal((await studio.scene()).files.mistake_count, 0);
});

inTheQuarry("after an older snapshot, painting goes on from the files", async (studio, page, files) => {
  const [saved, world] = [await studio.save(), files.read("world.toml")];
  await studio.button("Paint walls in the files").click();
  await studio.clickTile("yard", [7, 1]);
  await studio.sees(".notice", "1 tile of wall");
  await studio.load(saved);
  await studio.sees(".notice", "made from other files");
  await studio.clickTile("yard", [9, 1]);
  await studio.until(() => files.read("world.toml") === world.replace("#m...#....w#", "#m...#.#.#w#"));
  assert.equal(await page.locator(".notice.bad").count(), 0);
});

inACopy("worlds/valley", "a villager is placed in one village, and lives by that one's names", async (studio, page) => {
  await studio.visit("village-3/pub");
  await studio.button("Place a thing in the files").click();
  await page.getByLabel("in every copy of a prefab").click();
  await studio.settled();
  await place(studio, "villager", "village-3/pub", [5, 3]);
  await studio.until(actor("villager_1"));
  await studio.visit("villager_1");
  await studio.tab("State");
  assert.equal(await page.getByLabel("local", { exact: true }).inputValue(), "village-3/pub");
  await studio.button("The whole world").click();
  await studio.sees(".about", "105 actors");
});

inTheQuarry(
  "Command takes comments, packs and patches, and a pack outlasts a reload",
  async (studio, page, files) => {
    await studio.command("# only a remark");
    await studio.command("do cart.motto = 'no. #1' # a remark, too");
    await studio.visit("cart");
    assert.equal(await page.getByLabel("motto").inputValue(), "no. #1");
    await studio.command("load prefabs/bench.toml # beside the world");
    await studio.until(thing("bench"));
    files.change("world.toml", 'gate = { kind = "door"', 'wicket = { kind = "door"');
    assert.ok(thing("bench")(await studio.until((scene) => thing("wicket")(scene) && scene)));
    await studio.command("patch prefabs/later.toml");
    await studio.until(thing("barrow"));
  },
  (files) => {
    files.write("prefabs/bench.toml", 'thing.bench = { kind = "seat", in = "yard", at = [3, 3] }');
    const later = files.read("world.toml").replace("prefabs/hut", "hut");
    files.write("prefabs/later.toml", `${later}barrow = { kind = "cart", in = "yard", at = [8, 2] }\n`);
  },
);

inTheQuarry("Enter takes a path after a button has been clicked", async (studio, page) => {
  await enterAt(studio, "yard", [9, 3]);
  await studio.sees(".player", "You are the player");
  await studio.button("Faster").click();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await studio.sees(".about", "in hut-1");
  assert.equal((await studio.scene()).clock.speed, 30);
});

inTheValley("a player is offered what is its to do, with reasons in words", [], async (studio, page) => {
  await studio.goTo("20:30", "20:30:00");
  const { tile } = loci("show", await studio.save()).things["village-1/pub/bar"];
  await studio.command(`spawn player in village-1/pub at ${tile}`);
  await studio.button("be customer at bar").click();
  await studio.button("stop being customer").waitFor();
  await studio.sees(".player", "place order bar");
  assert.doesNotMatch(await page.locator(".player").textContent(), /serve order|refuse order|`|target\./);
});

inTheQuarry("what a player cannot do says why", async (studio) => {
  await enterAt(studio, "yard", [4, 2]);
  await studio.sees(".player summary", "cannot do now");
  assert.ok((await studio.texts(".player details li")).includes("close gate: gate is not opened"));
});
