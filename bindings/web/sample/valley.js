// The valley in a page: one place is drawn and in full detail, and the rest lives on unseen.

import init, { Simulation, World } from "genius-loci";

/** @import { Floor, Id } from "genius-loci" */

const BUDGET_MS = 4;

/** @template {HTMLElement} T @param {string} id @param {new () => T} type @returns {T} */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

const [place, speed] = [element("place", HTMLSelectElement), element("speed", HTMLSelectElement)];
const [canvas, load] = [element("map", HTMLCanvasElement), element("load", HTMLButtonElement)];
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

await init();
let simulation = new Simulation(World.builtIn("valley"), 1);
const floors = simulation.floors("village-1").filter((floor) => floor.rows.length > 0);
place.append(...floors.map((floor) => new Option(floor.area)));
/** Who is drawn, and where on the canvas. @type {{ id: Id, x: number, y: number }[]} */
let figures = [];

/** @param {Floor} floor */
function draw({ area, rows }) {
  const size = Math.floor(Math.min(canvas.width / rows[0].length, canvas.height / rows.length));
  pen.clearRect(0, 0, canvas.width, canvas.height);
  rows.forEach((row, y) =>
    [...row].forEach((tile, x) => {
      pen.fillStyle = tile === "." ? "#e4dcc8" : "#a39a89";
      pen.fillRect(x * size, y * size, size, size);
    }),
  );
  const inside = simulation.select({ inside: area, actors: true });
  const here = inside.filter((id) => simulation.thing(id).position?.area === area);
  const poses = simulation.poses(here);
  figures = [...here].map((id, nth) => ({ id, x: poses[5 * nth] * size, y: poses[5 * nth + 2] * size }));
  [pen.font, pen.textAlign] = ["22px system-ui", "center"];
  for (const { id, x, y } of figures) {
    pen.fillStyle = simulation.thing(id).action?.what ? "#b5482f" : "#2f6db5";
    pen.beginPath();
    pen.arc(x, y, size * 0.4, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.fillStyle = "#1c1b19";
  figures.forEach(({ id, x, y }, nth) => {
    const above = figures.slice(0, nth).filter((other) => other.x === x && other.y === y).length;
    pen.fillText(simulation.thing(id).name.replace(/.*\//, ""), x, y - size * 0.55 - 22 * above);
  });
}

/** @param {number} time @param {number} last */
function frame(time, last) {
  const floor = floors[place.selectedIndex];
  simulation.setObservers([{ at: floor.area }]);
  // A tab that was hidden does not make up for it.
  simulation.advanceWithin(Math.min(time - last, 100) * Number(speed.value), BUDGET_MS);
  element("date", HTMLElement).textContent = simulation.date;
  draw(floor);
  requestAnimationFrame((next) => frame(next, time));
}

canvas.onclick = ({ offsetX, offsetY }) => {
  const [across, down] = [offsetX, offsetY].map((along) => (along * canvas.width) / canvas.clientWidth);
  const away = (/** @type {{ x: number, y: number }} */ { x, y }) => Math.hypot(x - across, y - down);
  const [nearest] = figures.toSorted((one, other) => away(one) - away(other));
  if (nearest) element("why", HTMLElement).textContent = simulation.why(nearest.id).text;
};

element("skip", HTMLElement).onclick = () => simulation.advance("7h");

element("save", HTMLElement).onclick = () => {
  const snapshot = simulation.toBytes();
  load.disabled = false;
  load.onclick = () => {
    simulation.free();
    simulation = Simulation.fromBytes(snapshot);
  };
};

requestAnimationFrame((time) => frame(time, time));
