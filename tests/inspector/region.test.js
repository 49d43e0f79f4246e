// The march as a map: its roads, parties, fights, prices, families, plots and history.

import assert from "node:assert/strict";
import { inWorld } from "./stories.js";
import { loci } from "./studio.js";

const inTheMarch = (name, words, story) => inWorld(name, ["march", ...words], story);

/** Whether two roads cross, other than at their ends. */
function cross([a, b], [c, d]) {
  const side = (p, q, r) => Math.sign((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0]));
  return side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
}

inTheMarch("parties go along the roads, and robberies are marked and led back to", [], async (studio, page) => {
  await page.getByRole("switch", { name: "Looking refines" }).click();
  const { roads, settlements } = await studio.scene();
  assert.deepEqual([settlements.length, roads.length], [11, 10]);
  assert.ok(roads.every((road) => !roads.some((other) => cross(road, other))));

  await studio.tab("Shared");
  await page.locator('section[data-key="barony-1/camp"]').getByRole("switch", { name: "is_alarmed" }).click();
  await studio.type("weather", "rain");
  await studio.until(async () => "weather: rain" in (await studio.writing()));
  const { areas } = loci("show", await studio.save());
  assert.deepEqual([areas["barony-1"].props.weather, areas["barony-1/camp"].props.is_alarmed], ["rain", true]);

  await studio.goUntil("not barony-1/camp.has(barony-1/camp/chief)");
  const chief = async () => (await studio.scene()).actors.find(({ name }) => name === "barony-1/camp/chief");
  const away = ({ at, toward }) => Math.hypot(at[0] - toward[0], at[1] - toward[1]);
  const setOut = away(await chief());
  await studio.goTo("+30m", /:/);
  assert.ok(Math.abs(away(await chief()) - setOut / 2) < 0.1, "half of an hour's road");
  const written = await studio.writing();
  assert.ok("captain" in written && "4" in written, "the chief and a squad of three are one party");

  await studio.goTo("day 4 20:00", "20:00:00");
  const robberies = loci("history", await studio.save(), "--only", "robbery").events.reverse();
  assert.ok(robberies.length > 2);
  const mark = (await studio.scene()).marks.find(({ what }) => what === "robbery");
  assert.deepEqual([mark.area, mark.time, mark.is_misdeed], ["barony-1/high_road", robberies[0].at_ms, true]);
  const [x, y] = await studio.pixelOf(mark.at);
  await page.mouse.click(x, y + 34);
  await studio.sees("#subject h2", "high_road");
  await page.getByLabel("Sort of event").selectOption("robbery");
  await studio.settled();
  const told = await page.locator(".annal > span:last-child").evaluateAll((all) => all.map((it) => it.firstChild.data));
  assert.equal(told.length, robberies.length);
  assert.ok(told.every((text) => robberies.some((event) => event.text.endsWith(`${text}.`))));

  await page.locator(".annal").last().click();
  await studio.until(({ clock }) => clock.time === robberies.at(-1).at_ms + 1);
  await studio.settled();
  const [scene, map] = [await studio.scene(), await page.locator("#map").boundingBox()];
  const middle = await studio.pixelOf(scene.marks.find(({ what }) => what === "robbery").at);
  assert.ok(Math.hypot(middle[0] - map.x - map.width / 2, middle[1] - map.y - map.height / 2) < 2);
  assert.equal(await page.locator(".annal").count(), robberies.length, "what came later is still listed");
  await page.locator(".ahead .annal").first().click();
  await studio.until(({ clock }) => clock.time === robberies[0].at_ms + 1);
});

inTheMarch("a fight is marked while it lasts", [], async (studio) => {
  await studio.command("teleport barony-1/camp/bandit-1 to barony-1/castle");
  await studio.command("do provoke(barony-1/castle/soldier-1, barony-1/camp/bandit-1)");
  await studio.goTo("+2s", "03:00:02");
  const fight = (await studio.scene()).marks.find(({ what }) => what === "fight");
  assert.equal(fight.area, "barony-1/castle");
  await studio.sees("#key", "fight");
  await studio.goTo("+12h", "15:00:02");
  assert.ok((await studio.scene()).marks.every(({ what }) => what !== "fight"));
});

inTheMarch("prices, families and instances are those of the world", [], async (studio, page) => {
  await studio.command("do use 240 bread from barony-1/town/stall");
  await studio.goTo("+1h", "04:00:00");
  const { things, plots } = loci("show", await studio.save());
  await studio.tab("Prices");
  const stalls = Object.entries(things).filter(([, { kind }]) => kind === "stall");
  for (const [name, { props, goods }] of stalls) {
    const price = props.base_price * Math.max(0.5, (1.5 * props.usual_stock) / (goods.bread + props.usual_stock / 2));
    await studio.sees(`.quotes [data-key="${name}.price"] .score`, price.toFixed(2));
  }
  assert.equal(await page.locator('[aria-label="Prices over time"] .curve').count(), stalls.length);
  assert.equal((await studio.writing())["5.45"], "#ff6f61", "the town's bread is dear");

  await studio.tab("Plots");
  await page.getByLabel("Plot", { exact: true }).selectOption("dearth");
  await studio.sees(".reason", `It has ${plots.dearth.instances.length} instances.`);
  assert.deepEqual(
    (await studio.texts(".instance > .row")).sort(),
    plots.dearth.instances.map(({ site }) => site).sort(),
  );
  await studio.visit("barony-1/town");
  await studio.tab("Plots");
  await studio.sees(".reason", "It has 1 instance.");

  const village = "barony-1/village-2";
  await studio.command(
    `do if true then { spawn child beside ${village}/wife-1 as baby; emit birth(mother = ${village}/wife-1, child = baby, at = baby) }`,
  );
  await studio.visit(`${village}/child-1`);
  await studio.tab("Family");
  await studio.sees(".kinsman.chosen", things[`${village}/child-1`].given_name);
  const below = (name) =>
    page
      .locator(`.family li[data-key="${village}/${name}"] > ul > li`)
      .evaluateAll((all) => all.map((it) => it.dataset.key.split("/").at(-1)).sort());
  assert.deepEqual([await below("elder-1"), await below("wife-1")], [["wife-1"], ["child-1", "child-10", "spawned-1"]]);
  await studio.sees(".couple", /wife-1.*husband-1/);
});

inTheMarch("from afar, each barony is one dot", ["--set", "area.barony.count=60"], async (studio) => {
  const { dots, actors, roads } = await studio.scene();
  assert.deepEqual([dots.length, roads.length, actors.length], [60, 60, 0]);
  assert.ok(dots.every(({ name, people }) => /^barony-\d+$/.test(name) && people === 316));
  await studio.visit("barony-37");
  // The ring road stops at the baronies' borders.
  const near = await studio.until((scene) => scene.regions.length && scene);
  const { at, size } = near.regions.find(({ name }) => name === "barony-37").frame;
  const isInside = (end) => [0, 1].every((n) => end[n] > at[n] + 1 && end[n] < at[n] + size[n] - 1);
  assert.equal(near.roads.filter((road) => road.some(isInside)).length, 10);
  await studio.until(
    ({ settlements }) => settlements.filter(({ name }) => name.startsWith("barony-37/")).length === 11,
  );
});
