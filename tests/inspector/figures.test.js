// The panels tell the truth: each figure is what a snapshot of that instant has.

import assert from "node:assert/strict";
import { once } from "node:events";
import { inTheQuarry, inTheValley, inWorld, thing } from "./stories.js";
import { loci, serve } from "./studio.js";

const asNumber = (text) => Number(text.replaceAll(",", ""));

/** What Goods says of each good that is held, and of each that was made or used. */
async function goodsShown(studio) {
  await studio.tab("Goods");
  await studio.settled();
  const read = (cards) =>
    cards.map((card) => [card.dataset.key, ...[".score", "small"].map((part) => card.querySelector(part).textContent)]);
  const [held, flows] = [{}, {}];
  for (const [good, amount, sums] of await studio.page.locator(".tab .card").evaluateAll(read)) {
    if (asNumber(amount)) held[good] = asNumber(amount);
    flows[good] = sums.match(/[\d,]+/g).map(asNumber);
  }
  return { held, flows };
}

/** All that a snapshot has in a place, or in the world. */
function goodsIn({ things, areas }, place) {
  const [all, held] = [{ ...things, ...areas }, {}];
  const isIn = (name) => !place || name === place || (all[name].in !== null && isIn(all[name].in));
  for (const name of Object.keys(all).filter(isIn)) {
    for (const [good, amount] of Object.entries(all[name].goods)) held[good] = (held[good] ?? 0) + amount;
  }
  return held;
}

/** The text of every tab of a subject, but for what tells of the past, which a snapshot does not have. */
async function panelsOf(studio, name) {
  await (name ? studio.visit(name) : studio.button("The whole world").click());
  await studio.settled();
  const texts = {};
  const tabs = await studio.page.getByRole("tab").evaluateAll((all) => all.map((tab) => tab.firstChild.data));
  for (const tab of tabs.filter((tab) => !["Day", "Events"].includes(tab))) {
    await studio.tab(tab);
    await studio.settled();
    texts[tab] = await studio.page.locator("#subject").evaluate((shown) => {
      const [panel, isWorked] = [shown.cloneNode(true), shown.textContent.includes("by work here")];
      const past = `[data-key*="over time"], .card .chart, .card .curves${isWorked ? ", .lead, .card small" : ""}`;
      panel.querySelectorAll(past).forEach((part) => part.remove());
      // A good that was held only earlier has a card for its chart's sake.
      for (const card of panel.querySelectorAll('[data-key="What is held now"] .card')) {
        if (card.querySelector(".score").textContent === "0") card.remove();
      }
      const fields = [...shown.querySelectorAll("input")].map((it) => (it.type === "checkbox" ? it.checked : it.value));
      return `${panel.textContent} ${fields}`;
    });
    assert.doesNotMatch(texts[tab], /NaN|undefined|Infinity|\bnull\b/, `${name}: ${tab}`);
  }
  return texts;
}

async function assertPanelsAreThoseOfASnapshot(studio, names) {
  const [lived, saved] = [[], await studio.save()];
  for (const name of names) lived.push(await panelsOf(studio, name));
  await studio.load(saved);
  for (const [nth, name] of names.entries()) assert.deepEqual(await panelsOf(studio, name), lived[nth]);
}

inTheValley("Goods has the present, whatever was done or looked at before", [], async (studio, page) => {
  const counter = "village-1/shop/counter";
  await page.getByRole("switch", { name: "Looking refines" }).click();
  await studio.visit("village-1/mine-1");
  await studio.goTo("15:07", "15:07:00");
  const watched = await goodsShown(studio);
  assert.ok(watched.flows.coal[0] > 0);

  await studio.visit(counter);
  await studio.command(`do make 750 coal in ${counter}`);
  const [state, summary] = await studio
    .save()
    .then((file) => [loci("show", file), loci("resume", file, "--for", "0s")]);
  await studio.tab("State");
  await studio.sees(".meters", state.things[counter].goods.coal.toLocaleString("en"));
  assert.deepEqual((await goodsShown(studio)).held, state.things[counter].goods);
  for (const place of ["village-1", "village-1/shop"]) {
    await studio.visit(place);
    assert.deepEqual((await goodsShown(studio)).held, goodsIn(state, place));
  }
  await studio.button("The whole world").click();
  const flows = Object.entries(summary.goods).map(([good, { made, used }]) => [good, [made, used]]);
  assert.deepEqual(await goodsShown(studio), { held: goodsIn(state), flows: Object.fromEntries(flows) });

  // This time its past has to be lived again, and until that is done nothing is said of it.
  await page.evaluate(() => {
    window.sums = new Set();
    const note = () =>
      window.sums.add(document.querySelector('[data-key*="mine-1"] [data-key="coal"] small')?.textContent);
    new MutationObserver(note).observe(document.getElementById("subject"), {
      subtree: true,
      childList: true,
      characterData: true,
    });
  });
  await studio.visit("village-1/mine-1");
  assert.deepEqual(await goodsShown(studio), watched);
  assert.equal(await page.evaluate(() => [...window.sums].filter(Boolean).length), 1);

  await studio.visit(counter);
  await studio.goUntil(`${counter}.bread < ${state.things[counter].goods.bread - 8}`);
  const { held } = await goodsShown(studio);
  assert.deepEqual(held, Object.fromEntries(thing(counter)(await studio.scene()).goods));
  assert.deepEqual(held, loci("show", await studio.save()).things[counter].goods);
});

inTheValley("every panel of the valley is as in a snapshot of that instant", [], async (studio, page) => {
  await page.getByRole("switch", { name: "Looking refines" }).click();
  await studio.goTo("day 4 10:00", "10:00:00");
  const saved = await studio.save();
  const [{ things }, why] = [loci("show", saved), loci("why", saved, "village-2/simon")];

  await studio.visit("village-2/simon");
  await studio.tab("State");
  for (const [name, value] of Object.entries(things["village-2/simon"].props).filter(([, it]) => it?.toFixed)) {
    assert.ok(Math.abs((await page.getByLabel(name, { exact: true }).inputValue()) - value) <= 0.005, name);
  }
  await studio.tab("Choices");
  assert.deepEqual(
    (await studio.texts(".card .score")).map(asNumber),
    why.alternatives.map(({ score }) => Number(score.toPrecision(3))),
  );
  await studio.visit("village-2");
  await studio.sees(".residents", "simon");
  const inside = Object.entries(things).filter(
    ([, it]) => it.props.hunger !== undefined && (it.bound_for ?? it.in).startsWith("village-2/"),
  );
  const listed = await page.locator(".residents li").evaluateAll((rows) => rows.map((row) => row.dataset.key));
  assert.deepEqual(listed.sort(), inside.map(([name]) => name).sort());

  await assertPanelsAreThoseOfASnapshot(studio, [
    null,
    "village-2",
    "village-2/shop",
    "village-2/simon",
    "village-2/shop/counter",
  ]);
});

inTheValley("the figures of a place that is being looked at are those of its snapshot", [], async (studio, page) => {
  await studio.visit("village-1/anna");
  await studio.goTo("20:30", "20:30:00");
  const state = loci("show", await studio.save());
  await studio.tab("State");
  for (const [name, value] of Object.entries(state.things["village-1/anna"].props).filter(([, it]) => it?.toFixed)) {
    assert.ok(Math.abs((await page.getByLabel(name, { exact: true }).inputValue()) - value) <= 0.005, name);
  }
  for (const place of ["village-1", "village-1/pub", "village-1/shop"]) {
    await studio.visit(place);
    assert.deepEqual((await goodsShown(studio)).held, goodsIn(state, place));
  }
});

inWorld("every panel of the march is as in a snapshot of that instant", ["march"], async (studio, page) => {
  await page.getByRole("switch", { name: "Looking refines" }).click();
  await studio.command("do barony-1/camp.is_alarmed = true");
  await studio.goTo("day 4 11:20", "11:20:00");
  await assertPanelsAreThoseOfASnapshot(studio, [null, "barony-1", "barony-1/village-2/wife-3"]);
});

const OFFICE = `
kind.desk = { specialists = ["office"], props.is_open = true }
kind.clerk = { is = "person", goals = ["idle"] }
kind.visitor = { is = "person", goals = ["call_in"] }
specialist.office = {}
role.scribe = { of = "office", for = "clerk", recruit = "site.is_open", leave_when = "not site.is_open", props.zeal = 100 }
goal.call_in.when = "clerk.zeal > 0"
activity.wait_about = { serves = "call_in", repeat = true, steps = ["wait 10m"] }
thing.desk = { kind = "desk", in = "hut-1" }
thing.clerk = { kind = "clerk", in = "hut-1" }
thing.visitor = { kind = "visitor", in = "hut-1" }
`;

inTheQuarry(
  "a belief about the prop of a role that has ended says so",
  async (studio) => {
    await studio.goTo("+15m", "08:15:00");
    await studio.command("teleport visitor to hut-2");
    await studio.command("do desk.is_open = false");
    await studio.goTo("+1m", "08:16:00");
    await studio.visit("visitor");
    await studio.tab("Beliefs");
    await studio.sees(".beliefs li", /clerk.zeal.*100 but really nothing, since its role as scribe has ended/);
  },
  (files) => files.write("office.toml", OFFICE),
);

inTheValley("the graph has what is in hand, and no dead end on the way to it", [], async (studio, page) => {
  await studio.goTo("20:30", "20:30:00");
  // A sleeper has its bed, a guest has been passed to the pub, and a server has a role.
  const { things } = loci("show", await studio.save());
  const busy = Object.entries(things).filter(([name, { doing }]) => name.startsWith("village-1/") && doing?.length > 1);
  const oneOfEach = new Map(busy.map(([name, { doing }]) => [doing.at(-1), name]));
  assert.ok(oneOfEach.size >= 4);
  for (const [name, { doing }] of [...oneOfEach.values()].map((name) => [name, things[name]])) {
    await studio.visit(name);
    await studio.tab("Graph");
    await page
      .locator(".graph > li")
      .first()
      .locator(".node", { hasText: doing.at(-1) })
      .filter({ hasText: "in hand" })
      .first()
      .waitFor();
    assert.equal(await page.locator(".graph .node", { hasText: "in hand" }).locator(".dead").count(), 0, name);
  }
});

inTheValley("a baker with no oven is listed outside her hours too", [], async (studio) => {
  await studio.tab("Stalled");
  await studio.sees(".tab", "Nobody is stalled or blocked");
  await studio.command("do remove village-1/shop/oven");
  await studio.goTo("day 2 03:00", "03:00:00");
  await studio.sees(
    'section[data-key="Blocked"]',
    /village-1\/tereza.*make bread.*oven has been removed.*No way for 8 h/,
  );
  assert.deepEqual(await studio.texts(".tabs .chip"), ["1"]);
  await studio.goTo("day 2 22:00", "22:00:00");
  const { stalled } = loci("resume", await studio.save(), "--for", "0s");
  assert.ok(stalled.length);
  assert.deepEqual(
    await studio.texts('section[data-key^="Stalled"] .link'),
    stalled.map(({ actor }) => actor),
  );
});

inTheQuarry("a tab that outlasts its server draws the new one's walls", async (studio, page, files) => {
  const tiles = async () => {
    const read = async (folder) =>
      (await import(`${folder}map/plans.js`)).planOf(0).grounds.map(({ tiles }) => tiles.filter(Boolean).length);
    return Math.max(...(await page.evaluate(read, studio.folder)));
  };
  const before = await tiles();
  studio.server.kill();
  await once(studio.server, "exit");
  await studio.sees(".notice", "cannot be reached");
  files.change("world.toml", "#m...#....w#", "#m...#.###w#");
  Object.assign(studio, await serve([files.path(".")], new URL(studio.address).port));
  await studio.until(async () => (await tiles()) === before - 3);
  studio.errors = studio.errors.filter((error) => !/ERR_CONNECTION|ERR_EMPTY_RESPONSE/.test(error));
});

inTheQuarry("Go to stops for a condition in time that has been lived already", async (studio) => {
  await studio.goTo("day 3 08:00", "08:00:00");
  await studio.goTo("day 1 09:00", "09:00:00");
  await studio.button("Pause when").click();
  await studio.type("Condition", "mason.hunger >= 12.5");
  await studio.sees(".popover code", "12.5");
  await studio.goTo("day 2 20:00", "10:30:00");
  await studio.sees(".notice.stopped", "has become true");
  assert.deepEqual((await studio.scene()).clock.span, [0, 48 * 3600_000]);
});
