// Values that are allowed and seldom met: they are shown or set like any other, and break no part of the page.

import assert from "node:assert/strict";
import { inTheQuarry } from "./stories.js";
import { loci } from "./studio.js";

inTheQuarry("a text is set as it was typed, whatever quotes it has", async (studio) => {
  const motto = String.raw`it's "no. #1" \o/ \"`;
  await studio.visit("cart");
  const answer = studio.page.waitForResponse((it) => it.request().postData()?.includes("cart.motto"));
  await studio.type("motto", motto);
  assert.equal((await answer).status(), 200);
  assert.equal(loci("show", await studio.save()).things.cart.props.motto, motto);
});

inTheQuarry(
  "a price that is divided by an empty stock is not quoted",
  async (studio) => {
    await studio.tab("Prices");
    await studio.sees(".quotes .score", "2.00");
    assert.deepEqual((await studio.scene()).prices, [{ settlement: 0, price: 2 }]);
    await studio.command("do use 30 stone from cart");
    await studio.settled();
    assert.deepEqual([(await studio.scene()).prices, await studio.texts(".quotes .score")], [[], []]);
  },
  (files) => files.write("more.toml", 'belief.price = { about = "cart", means = "60 / self.stone" }'),
);

inTheQuarry(
  "an infinite score is shown as that",
  async (studio) => {
    await studio.goTo("+1s", "08:00:01");
    await studio.visit("mason");
    await studio.sees(".reason", "It scores ∞");
    await studio.tab("Choices");
    await studio.sees(".card.chosen .score", "∞");
  },
  (files) => files.change("world.toml", "priority = 5", 'priority = "5 / actor.hunger"'),
);

inTheQuarry("the world's log is the same whoever is selected", async (studio) => {
  await studio.visit("mason");
  await studio.settled();
  await studio.command("drive mason");
  await studio.command("do emit whistle");
  await studio.goTo("+10s", "08:00:10");
  await studio.button("The whole world").click();
  await studio.tab("Events");
  await studio.settled();
  assert.deepEqual(await studio.texts(".events li span"), ["emitted whistle"]);
});
