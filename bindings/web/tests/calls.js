// Every call of the package, for Node and for a browser alike. Each function throws if something is wrong.

import init, { Simulation, World } from "genius-loci";

await init();

function same(found, wanted) {
  const [one, other] = [found, wanted].map((it) => JSON.stringify(it, (_, v) => (typeof v === "bigint" ? `${v}` : v)));
  if (one !== other) throw new Error(`expected ${other}, found ${one}`);
}

function thrown(call, name, words) {
  try {
    call();
  } catch (error) {
    if (error instanceof Error && error.name === name && error.message.includes(words)) return error;
    throw new Error(`expected a ${name} with "${words}", found ${`${error}`.slice(0, 500)}`, { cause: error });
  }
  throw new Error(`nothing was thrown for "${words}"`);
}

const YARD = `
world = { name = "Yard", use = ["standard"], host = { music = "calm" } }
space = { units_per_tile = 16, up = "z", handedness = "left" }
area.yard = { origin = [160, 32, 0], map = "a......b" }
interaction.ring = { takes = "10s", host = { animation = "pull" } }
kind.bell.suffers = ["ring"]
kind.ringer = { is = "person", performs = ["ring"], goals = ["call"], props.motto = "" }
goal.call.do = "ring(bell)"
thing.bell = { kind = "bell", in = "yard", at = "b" }
thing.anna = { kind = "ringer", in = "yard", at = "a" }
`;
const yard = (more = "") => World.fromFiles(new Map([["./world.toml", YARD + more]]));
const inn = () => new Simulation(World.builtIn("inn"));

/** Its hash is compared with the command's. */
export function aDayInTheValleyInFramesWithABudget() {
  const simulation = new Simulation(World.builtIn("valley"), 1n);
  simulation.recordCosts("rules");
  simulation.allowTrailing("10m");
  let frames = 0;
  for (; simulation.now < 86_400_000; frames++) simulation.advanceWithin(86_400_000 - simulation.now, 0.2);
  simulation.settle();
  same([frames > 1, simulation.costs().work_s > 0, simulation.costs().activities.length > 10], [true, true, true]);
  same(Simulation.fromBytes(simulation.toBytes().buffer).hash(), simulation.summary().hash);
  return simulation.hash();
}

export function aWalkerIsDrawnBetweenTilesInTheGamesSpace() {
  const world = yard();
  same([world.name, world.counts.actors, world.host("world"), world.warnings], ["Yard", 1, { music: "calm" }, []]);
  same([world.space.up, world.space.handedness, world.space.units_per_tile], ["z", "left", 16]);
  const simulation = new Simulation(world);
  simulation.setObservers([{ at: [200, 40, 0], radius: 5 }]);
  simulation.advance(1250);
  same([...simulation.poses(simulation.select({ actors: true, expanded: true }))], [188, 40, 0, 0, 16]);
  const point = simulation.poses([simulation.find("bell")]).subarray(0, 3);
  same([...simulation.select({ near: point, within: 1 })], [simulation.find("bell")]);
  same(simulation.route("anna")[0], { arrives_ms: 2000, point: [200, 40, 0] });
  same(simulation.floors("yard")[0].rows, ["........"]);
  simulation.advance("9s750ms");
  same([simulation.thing("anna").action.progress, simulation.thing("anna").action.host], [0.5, { animation: "pull" }]);
  const bell = simulation.find("bell");
  simulation.submit("do remove bell");
  simulation.setObservers([]);
  same([Number.isNaN(simulation.poses([bell])[0]), simulation.state().things.bell], [true, undefined]);
}

export function aPlayerStealsAndIsSeenAndTheJournalReplays() {
  const simulation = inn();
  simulation.recordCommands(true);
  simulation.setObservers([{ at: "pub" }]);
  const player = simulation.spawn("player", { area: "pub", anchor: "door" }, "hero");
  thrown(() => simulation.request(player, "steal", "purse"), "LociError", "reach");
  simulation.report(player, [2.8, 0, 4.6]);
  const possible = simulation.offers("hero", "purse").filter((offer) => offer.obstacle === null);
  same(possible, [{ host: null, obstacle: null, what: "steal" }]);
  const subscription = simulation.subscribe({ topics: ["did"], about: player, named: undefined });
  simulation.request(player, "steal", "purse");
  same(simulation.skip("2m", { topics: ["emitted"], named: "alarm" }).values, { thief: simulation.thing(player).name });
  same(
    simulation.drainEvents().map((event) => event.what),
    ["steal"],
  );
  simulation.unsubscribe(subscription);
  same([simulation.evaluate("hero.has(purse)"), simulation.state(player).things.purse.kind], [true, "purse"]);
  same([simulation.why("landlord").text.includes("landlord"), simulation.recall("ada").actor], [true, "ada"]);
  same([simulation.plots(), simulation.date], [{}, "day 1, monday, 20:01"]);

  const again = inn();
  again.replay(simulation.journal());
  same(again.hash(), simulation.hash());
}

export function aBodyIsDrivenByItsTickets() {
  const simulation = inn();
  simulation.setObservers([{ at: "pub" }]);
  simulation.submit("drive ada");
  simulation.advance(1);
  const { to, ticket } = simulation.thing("ada").intent;
  simulation.submit(`done ada ${ticket}`);
  same([simulation.thing("ada").position, simulation.thing("ada").intent.host], [to, { animation: "pour" }]);
  simulation.teleport("ben", to);
  same(simulation.thing("ben").position.anchor, "tap");
}

export function aTextStaysATextAndAnIdIsCarriedOverAPatch() {
  const simulation = new Simulation(yard());
  const [anna, motto] = [simulation.find("anna"), `'); remove bell # "é"\n`];
  simulation.set(anna, "motto", motto);
  simulation.set(anna, "hunger", 12.5);
  const [save, patched] = [simulation.toBytes(), yard(`thing.abe = { kind = "ringer", in = "yard" }`)];
  simulation.changeWorld(patched);
  thrown(() => simulation.thing(anna), "LociError", "stale");
  thrown(() => simulation.poses([anna]), "LociError", "stale");
  same([simulation.prop(simulation.carry(anna), "motto"), simulation.prop("anna", "hunger")], [motto, 12.5]);
  same(Simulation.fromBytesIn(save, patched).hash(), simulation.hash());
}

export function aMissingOrWrongWorldIsAnError() {
  thrown(() => World.builtIn("vally"), "LociError", "did you mean `valley`");
  thrown(() => World.builtIn("inn", ["membrane.kep=1"]), "LociError", "`keep`");
  thrown(() => World.fromFiles({}), "LociError", "world.toml");
  thrown(() => World.fromFiles({ "world.toml": 7 }), "TypeError", "expected a string");
  thrown(() => new Simulation(undefined), "Error", "expected instance of World");
  const { kind, mistakes } = thrown(() => yard("thing.tom = { kind = 'bel', in = 'yard' }"), "LociError", "`bel`");
  same([kind, mistakes[0].file, mistakes[0].line], ["mistakes", "world.toml", 11]);
  const deep = `${"(".repeat(100_000)}1${")".repeat(100_000)}`;
  thrown(() => yard(`goal.brood.when = "${deep} > 0"`), "LociError", "world.toml:11");
  thrown(() => yard(`kind.cat.host = ${"[".repeat(100_000)}`), "LociError", "world.toml:11");
}

export function wrongArgumentsChangeNothing() {
  const simulation = inn();
  simulation.setObservers([{ at: "pub" }]);
  const [hash, circle] = [simulation.hash(), {}];
  circle.inside = circle;
  const damaged = simulation.toBytes().slice(0, 100);
  same(thrown(() => Simulation.fromBytes(damaged), "LociError", "snapshot").kind, "snapshot");
  thrown(() => Simulation.fromBytes("save"), "TypeError", "Uint8Array");
  for (const span of [-1, NaN, undefined, {}]) thrown(() => simulation.advance(span), "TypeError", "milliseconds");
  thrown(() => simulation.advance("soon"), "LociError", "soon");
  thrown(() => simulation.advance(1e18), "LociError", "10,000 years");
  thrown(() => simulation.thing("adda"), "LociError", "did you mean `ada`");
  thrown(() => simulation.thing(12345n), "LociError", "stale");
  thrown(() => simulation.thing(Symbol()), "TypeError", "cannot be used");
  thrown(() => simulation.find(7), "TypeError", "expected a string");
  thrown(() => simulation.select({ knid: "bench" }), "TypeError", "unknown field `knid`");
  thrown(() => simulation.select(circle), "TypeError", "nested");
  thrown(() => simulation.teleport("ada", [NaN, 0, 0]), "TypeError", "NaN");
  thrown(() => simulation.setObservers([{ at: "ada" }]), "LociError", "only an area");
  thrown(() => simulation.setObservers([{ at: { area: "yard", anchor: "roof" } }]), "LociError", "`roof`");
  thrown(() => simulation.poses(simulation.find("ada")), "TypeError", "expected a sequence");
  thrown(() => simulation.poses(["ada"]), "TypeError", "ada");
  thrown(() => simulation.recordCosts("all"), "TypeError", "rules");
  const freed = World.builtIn("valley");
  freed.free();
  thrown(() => simulation.changeWorld(freed), "Error", "moved value");
  same(simulation.hash(), hash);
  simulation.free();
  thrown(() => simulation.advance(1), "Error", "moved value");
  same(inn().now, 0);
}
