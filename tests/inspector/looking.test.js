// Looking at the valley: zooming, the membrane, minds, places and time.

import assert from "node:assert/strict";
import { inTheValley } from "./stories.js";

const expandedIn = (scene) => scene.settlements.flatMap(({ expanded }) => expanded).length;

inTheValley("zooming in refines, unless that is switched off", ["--set", "membrane.keep=0"], async (studio, page) => {
  const far = await studio.scene();
  assert.deepEqual([far.settlements.length, far.actors.length, far.things.length, expandedIn(far)], [4, 104, 0, 0]);

  await page.mouse.move(...(await studio.pixelOfTile("village-2/pub", [5, 3])));
  await page.mouse.wheel(0, -1400);
  await studio.until(expandedIn);
  await studio.button("Open village-2").click();
  await page.locator('#tree li.expanded[data-key="village-2/pub"]').waitFor();
  await page.locator('#tree li.point[data-key="village-1"]').waitFor();
  const near = await studio.scene();
  assert.ok(near.things.some(({ name }) => name === "village-2/pub/chair-1"));
  assert.ok([...near.things, ...near.actors].every(({ name }) => name.startsWith("village-2/")));

  await page.getByRole("switch", { name: "Looking refines" }).click();
  const watched = await studio.until((scene) => !expandedIn(scene) && scene);
  assert.ok(watched.things.some(({ name, detailed }) => name === "village-2/pub/chair-1" && !detailed));
});

inTheValley("an actor is selected on the map, and tells its reason and its day", [], async (studio, page) => {
  await studio.goTo("20:30", "20:30:00");
  await studio.visit("village-1/pub");
  await studio.tab("Members");
  await studio.sees(".card", "pub life");
  await studio.sees(".roster", /server\s*anna/);
  const anna = await studio.until((scene) =>
    scene.actors.find(({ name, detailed }) => name === "village-1/anna" && detailed),
  );
  await page.mouse.click(...(await studio.pixelOf(anna.at)));
  await studio.sees("#subject h2", "anna");
  await studio.sees(".reason", /serve customers.*as server/);
  assert.deepEqual(await page.locator(".ladder small").allTextContents(), [
    "basic genius",
    "counter service of pub/bar",
  ]);
  await studio.sees(".meters", "tiredness");

  await studio.tab("Choices");
  await studio.sees(".card.chosen", /serve customers.*priority/);
  await page.locator('[aria-label="Scores over time"] .curve.chosen').first().waitFor({ state: "attached" });
  await studio.tab("Graph");
  await studio.sees(".graph", "activity serve_customers");
  await studio.tab("Beliefs");
  await page.getByText("never seen change").click();
  await studio.sees("details .beliefs", "but really");
  // She was selected only now, so her morning has had to be lived again.
  await studio.tab("Day");
  await studio.sees(".timeline", "sleep at home");

  await studio.visit("village-1/mine-1");
  await studio.tab("Goods");
  await studio.button("1 day").click();
  await studio.sees('.card[data-key="coal"]', /made [1-9]/);
});

inTheValley("a followed walker moves between tiles, and stays in view", [], async (studio, page) => {
  await studio.visit("village-1/adam");
  await studio.button("Follow").click();
  await studio.button("Pause when").click();
  await studio.type("Condition", "village-1/street.has(village-1/adam)");
  await studio.type("Speed", "max");
  await studio.button("Play").click();
  await studio.sees(".notice.stopped", "has become true");
  await studio.type("Speed", "1");
  await studio.button("Play").click();
  const walker = await studio.until((scene) =>
    scene.actors.find(({ name, at }) => name === "village-1/adam" && at.some((along) => along % 1 !== 0.5)),
  );
  const [[x, y], map] = [await studio.pixelOf(walker.at), await page.locator("#map").boundingBox()];
  assert.ok(Math.hypot(x - map.x - map.width / 2, y - map.y - map.height / 2) < map.height / 2);
});

inTheValley("going back comes to the same past, and lives the same future again", [], async (studio, page) => {
  const figures = async () => (await studio.scene()).actors;
  await studio.goTo("12:00", "12:00:00");
  const noon = await figures();
  await studio.button("Command").click();
  await studio.type("Command", "teleport village-1/anna to village-3/farm");
  await studio.sees(".notice", "Done");
  const moved = await studio.until(
    ({ actors }) => String(actors.map(({ at }) => at)) !== String(noon.map(({ at }) => at)) && actors,
  );
  await studio.goTo("day 2 09:15", "09:15:00");
  const morning = await figures();

  await studio.goTo("day 1 12:00", "12:00:00");
  assert.deepEqual(await figures(), moved);
  await studio.sees(".status", "The past");
  await studio.goTo("-1h", "11:00:00");
  await studio.button("Back to the latest").click();
  await studio.sees(".clock time", "09:15:00");
  assert.deepEqual(await figures(), morning);

  const track = await page.getByRole("slider").boundingBox();
  await page.mouse.click(track.x + track.width / 10, track.y + 12);
  await studio.sees(".clock time", /^07:/);
  await studio.button("Go on from here").click();
  await studio.sees(".status", "Live");
  await studio.goTo("12:00", "12:00:00");
  assert.deepEqual(await figures(), noon, "the teleport has been set aside");
});

inTheValley(
  "from afar, a large world is sent as a few dots",
  ["--set", "area.village.count=3000", "--set", "membrane.dormancy=true"],
  async (studio) => {
    const far = await studio.until((scene) => scene.dots.length && scene);
    assert.ok(far.dots.length < 1000 && !far.actors.length);
    assert.equal(
      far.dots.reduce((sum, { people }) => sum + people, 0),
      78_000,
    );
    await studio.visit("village-2345/anna");
    const near = await studio.until((scene) => scene.actors.some(({ detailed }) => detailed) && scene);
    assert.ok(near.actors.length < 26 && JSON.stringify(near).length < 20_000);
  },
);

inTheValley(
  "a rumour is traced to its witnesses, and a plot's net shows its tokens",
  ["--set", "area.village.count=2"],
  async (studio) => {
    const { page } = studio;
    await studio.tab("Plots");
    await page.getByLabel("Plot", { exact: true }).selectOption("wedding");
    await studio.sees(".place.marked", "courting");
    await studio.goTo("day 14 06:00", "06:00:00");
    await studio.sees(".transition.gathering", "marry");
    await studio.sees(".roster", "radka");
    assert.equal(await page.locator(".transition.fired").count(), 3);

    await studio.visit("village-1");
    await studio.tab("Rumours");
    await page
      .locator(".card", { hasText: /otto stole.*village-1\/pub/ })
      .getByRole("button")
      .click();
    await studio.sees(".card.chosen", /otto stole.*village-1\/pub/);
    await page.locator('.knower[title^="village-1/josef had it from"]').waitFor();
    await studio.visit("village-1/josef");
    await studio.tab("Memory");
    await studio.sees(".card", /was told.*otto stole tankard from anna/);
    await studio.sees(".meters", /otto-\d/);
  },
);
