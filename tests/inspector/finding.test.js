// Finding one's way: the town's layout, search, the table of people, the keyboard, and things told in words.

import assert from "node:assert/strict";
import { inTheQuarry, inTheValley, inWorld } from "./stories.js";
import { loci } from "./studio.js";

const ACCENT = "#f0b95b";
const meets = (a, b) => [0, 1].every((n) => a.at[n] < b.at[n] + b.size[n] && b.at[n] < a.at[n] + a.size[n]);
const holds = (a, b) => [0, 1].every((n) => a.at[n] <= b.at[n] && b.at[n] + b.size[n] <= a.at[n] + a.size[n]);
const rowNames = (page) => page.locator("#people tbody tr").evaluateAll((rows) => rows.map((row) => row.dataset.key));
const hasKeyboard = (page, selector) =>
  page
    .locator(selector)
    .first()
    .evaluate((it) => it.contains(document.activeElement));

inWorld("the town's quarters lie apart, with names that suit the zoom", ["town"], async (studio, page) => {
  await page.getByRole("switch", { name: "Looking refines" }).click();
  const { floors, districts } = await studio.plan();
  const quarters = districts.filter(({ area }) => !area.name.includes("/"));
  assert.equal(quarters.length, 13);
  for (const { area, frame } of quarters) {
    const isOwn = (floor) => floor.areas[0].name.startsWith(`${area.name}/`);
    assert.ok(floors.every((floor) => (isOwn(floor) ? holds(frame, floor.frame) : !meets(frame, floor.frame))));
  }
  assert.ok(floors.every((a, nth) => floors.slice(0, nth).every((b) => !meets(a.frame, b.frame))));
  const far = await studio.writing();
  assert.ok(quarters.every(({ area }) => area.name in far) && !("bakery" in far));

  const { at, size } = quarters.find(({ area }) => area.name === "quarter-5").frame;
  await page.mouse.click(...(await studio.pixelOf([at[0] + size[0] / 2, at[1] + size[1] / 2])));
  await studio.sees("#subject h2", "quarter-5");
  const marked = await studio.writing();
  assert.deepEqual(
    quarters.map(({ area }) => area.name).filter((name) => marked[name] === ACCENT),
    ["quarter-5"],
  );
  await studio.visit("quarter-5/bakery");
  await studio.until(async () => (await studio.writing()).bakery === ACCENT);
});

inTheQuarry(
  "areas lie at their origins",
  async (studio) => {
    const { floors } = await studio.plan();
    const corners = Object.fromEntries(floors.map(({ areas, frame }) => [areas[0].name, frame.at]));
    assert.deepEqual(corners, { yard: [100, 50], "hut-1": [80, 40], "hut-2": [80, 47] });
  },
  (files) => {
    files.change("world.toml", "[area.yard]", "[area.yard]\norigin = [100, 0, 50]");
    files.change("world.toml", "count = 2", "count = 2\norigin = [80, 0, 40]\nspacing = [0, 0, 7]");
  },
);

inWorld("people are found by trade, listed, sorted and lit up", ["town"], async (studio, page) => {
  await page.getByRole("switch", { name: "Looking refines" }).click();
  await studio.goTo("+10m", "05:10:00");
  const things = Object.entries(loci("show", await studio.save()).things);
  const namesOf = (isWanted) =>
    things
      .filter(([, it]) => isWanted(it))
      .map(([name]) => name)
      .sort();
  const [priests, bakers] = ["priest", "baker"].map((trade) => namesOf(({ kind }) => kind === trade));

  await page.getByLabel("Search").fill("priest");
  await studio.sees("#search li", "priest");
  assert.match((await studio.texts("#search li"))[0], /^master.*priest/);
  await page.getByLabel("Search").fill("housekeeper");
  const count = namesOf(({ kind }) => kind === "housekeeper").length;
  await studio.sees("#search p", `50 of ${count} matches`);
  await studio.button("Show more").click();
  await studio.sees("#search p", `200 of ${count} matches`);
  assert.equal(new Set(await studio.texts("#search li")).size, 200);
  await page.getByLabel("Search").fill("baker");
  await studio.button("List every baker").click();
  await studio.sees("#people h2", `${bakers.length} people`);
  assert.deepEqual((await rowNames(page)).sort(), bakers);
  assert.equal(new Set(await studio.texts("#people .who")).size, bakers.length);
  await page.keyboard.press("0");
  const lit = ({ actors }) =>
    actors
      .filter(({ lit }) => lit)
      .map(({ name }) => name)
      .sort();
  await studio.until((scene) => String(lit(scene)) === String(bakers));

  await page.getByLabel("Of kind").selectOption("priest");
  await studio.type("Place", "quarter-3");
  await studio.until(
    async () => String(await rowNames(page)) === String(priests.filter((it) => it.startsWith("quarter-3/"))),
  );
  await studio.type("Expression", "self.hungr > 1");
  await studio.sees("#people .cause", "hunger");
});

inTheValley("the table filters by activity, role and expression, and sorts by a prop", [], async (studio, page) => {
  await studio.goTo("20:30", "20:30:00");
  const people = Object.entries(loci("show", await studio.save()).things).filter(([, it]) => "hunger" in it.props);
  const lists = async (isWanted) => {
    const wanted = people
      .filter(([, it]) => isWanted(it))
      .map(([name]) => name)
      .sort();
    assert.ok(wanted.length > 1 && wanted.length < 100);
    await studio.until(async () => String((await rowNames(page)).sort()) === String(wanted));
  };
  await page.keyboard.press("Escape");
  await page.keyboard.press("p");
  await studio.sees("#people h2", "104 people");
  await studio.until(async ({ settlements }) => {
    const map = await page.locator("#map").boundingBox();
    const feet = settlements.map(({ frame }) => studio.pixelOf([frame.at[0], frame.at[1] + frame.size[1]]));
    return settlements.length >= 4 && (await Promise.all(feet)).every(([, y]) => y < map.y + map.height);
  });
  await page.getByLabel("Doing").selectOption("serve_customers");
  await lists(({ doing }) => doing?.includes("serve_customers"));
  assert.equal(new Set(await studio.texts("#people .who")).size, 4, "four annas");
  await studio.button("Show everybody").click();
  await page.getByLabel("In role").selectOption("server");
  await lists(({ roles }) => roles?.some(({ role }) => role === "server"));
  await studio.button("Show everybody").click();
  await studio.type("Expression", "self.tiredness > 58");
  await lists(({ props }) => props.tiredness > 58);

  await page.getByLabel("Column").selectOption("hunger");
  const hungers = people
    .filter(([, it]) => it.props.tiredness > 58)
    .map(([, it]) => Math.round(it.props.hunger * 100) / 100);
  const shows = (order) =>
    studio.until(async () => String(await studio.texts("td.cell")) === String(hungers.sort(order)));
  await shows((a, b) => b - a);
  await studio.button("hunger ↓").click();
  await shows((a, b) => a - b);

  await studio.visit("village-1/pub");
  await studio.sees('section[data-key="serve_customers"]', /anna.*server.*publican/);
});

inTheValley("colours do not depend on what was looked at first, and have a key", [], async (studio, page) => {
  const key = async () => {
    await studio.sees("#key", "trader");
    const read = (rows) =>
      Object.fromEntries(rows.map((row) => [row.dataset.key, row.querySelector("i").style.background]));
    return page.locator("#key li[data-key]").evaluateAll(read);
  };
  const first = await key();
  assert.equal(new Set(Object.values(first)).size, Object.keys(first).length);
  await studio.visit("village-4/zdenek");
  await studio.until(async () => page.url().includes("zdenek") && page.url().endsWith(",26"));
  await page.reload();
  await studio.sees("#subject h2", "zdenek");
  assert.equal(await page.locator(".title .swatch").evaluate((it) => it.style.background), first.trader);
  await page.keyboard.press("0");
  await studio.until(async () => Object.keys(await key()).length === Object.keys(first).length);
  assert.deepEqual(await key(), first);
});

const MANY_VILLAGES = ["--set", "area.village.count=300", "--set", "membrane.dormancy=true"];

inTheValley(
  "the tree shows the selection, and the address keeps it with the view",
  MANY_VILLAGES,
  async (studio, page) => {
    const showsInTree = (name) =>
      studio.until(async () => {
        const row = page.locator(`#tree li[data-key="${name}"][aria-selected="true"]`);
        const [box, tree] = [
          (await row.count()) && (await row.boundingBox()),
          await page.locator("#tree").boundingBox(),
        ];
        return box && box.y >= tree.y && box.y + box.height <= tree.y + tree.height;
      });
    await studio.visit("village-250/anna");
    await showsInTree("village-250/anna");
    await studio.command("teleport village-250/anna to village-3/farm");
    await page.locator('#tree li[data-key="village-3/farm"]').waitFor();
    await showsInTree("village-250/anna");

    await studio.tab("Beliefs");
    await studio.button("Zoom out").click();
    await studio.until(() => /tab=Beliefs.*,13$/.test(page.url()));
    const before = await studio.pixelOf([0, 0]);
    await page.reload();
    await studio.sees('[role="tab"][aria-selected="true"]', "Beliefs");
    await studio.sees("#subject h2", /anna.*village-250/);
    (await studio.pixelOf([0, 0])).forEach((along, axis) => assert.ok(Math.abs(along - before[axis]) < 1));
    await studio.visit("village-7/pub/bar");
    await showsInTree("village-7/pub/bar");
    await studio.until(() => page.url().includes("select=village-7/pub/bar"));
    await page.goBack();
    await studio.sees("#subject h2", /anna.*village-250/);
  },
);

inTheValley("the keyboard reaches every panel in a few keys", [], async (studio, page) => {
  await studio.visit("village-1/anna");
  await page.locator('#tree li[data-key="village-1/anna"]').waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("trader");
  await studio.sees("#search li", /zdenek.*trader/);
  await page.keyboard.press("Escape");
  assert.deepEqual([await page.locator("#search li").count(), await page.getByLabel("Search").inputValue()], [0, ""]);

  for (const [key, part] of Object.entries({ t: "#tree", s: "#subject", b: "#timebar", m: "#map" })) {
    await page.keyboard.press(key);
    assert.ok(await hasKeyboard(page, part), key);
  }
  await page.keyboard.press("3");
  await studio.sees('[role="tab"][aria-selected="true"]', "Graph");
  await page.keyboard.press("ArrowRight");
  await studio.sees('[role="tab"][aria-selected="true"]', "Beliefs");
  for (const part of ["#timebar", "#header", "#search", "#tree", "#map", "#toolbar", "#subject"]) {
    await page.keyboard.press("F6");
    assert.ok(await hasKeyboard(page, part), part);
  }
  await page.keyboard.press("t");
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowRight");
  await page.locator('#tree li[data-key="village-4/pub"]').waitFor();

  await page.keyboard.press("/");
  let tabs = 0;
  for (; !(await hasKeyboard(page, "#subject")); tabs++) await page.keyboard.press("Tab");
  assert.ok(tabs <= 12, `${tabs} Tabs`);
});

inTheValley(
  "tellings, plots, events and journeys are told in words",
  ["--set", "area.village.count=2"],
  async (studio, page) => {
    await studio.tab("Plots");
    await page.getByLabel("Plot", { exact: true }).selectOption("wedding");
    await studio.sees(".reason", "It is at the stage courting, and has taken no step yet.");
    await studio.sees(".prospects", /is due on day \d+, \d\d:\d\d \(in/);

    await studio.goUntil("not village-1.has(village-1/zdenek)");
    await studio.visit("village-1/zdenek");
    await studio.sees(".about", /on the road to village-2\/street, arriving at \d\d:\d\d \(in 2 h\)/);
    const [promised] = /\d\d:\d\d/.exec(await page.locator(".about").textContent());

    await studio.button("The whole world").click();
    await studio.tab("Events");
    await studio.goTo("+3h", /:/);
    await studio.sees(".events li", new RegExp(`^${promised}:\\d\\dvillage-1/zdenek arrived`));
    await studio.sees(".events .day", /day \d/);

    await studio.goTo("day 16 06:00", "06:00:00");
    await studio.tab("Plots");
    await studio.sees(".reason", /It ended with .* on day 1\d, \d\d:\d\d/);
    await studio.visit("village-1");
    await studio.tab("Rumours");
    await page
      .locator(".card", { hasText: /otto stole.*village-1\/pub/ })
      .getByRole("button")
      .first()
      .click();
    await studio.sees(".card.chosen", /otto stole.*village-1\/pub/);
    const read = (rows) =>
      rows.map((row) => {
        const teller = row.parentElement.parentElement.closest(".spread li");
        const left = (it) => it?.querySelector(".link").getBoundingClientRect().left ?? 0;
        return { title: row.title, under: teller?.dataset.key, isSetIn: left(row) > left(teller) };
      });
    const told = (await page.locator(".spread ul .knower").evaluateAll(read)).filter(({ under }) => under);
    assert.ok(told.length > 5);
    assert.ok(told.every(({ title, under, isSetIn }) => isSetIn && title.includes(`had it from ${under}:`)));
  },
);
