// The bar at the top: the clock, the controls of time, and saving and loading.

import { el, form, show } from "../dom.js";
import { icon, iconButton } from "../icons.js";
import { post } from "../server.js";
import { act, complain, notify, stale, state } from "../state.js";
import { dayOf, HOUR, number, timeOfDay } from "../words.js";
import { togglePeople } from "./people.js";
import { opener } from "./popovers.js";

const SPEEDS = ["0.25", "1", "4", "10", "30", "100", "600", "3600", "max"];

export function togglePlaying() {
  return act(state.scene?.clock.mode === "paused" ? "play" : "pause");
}

export function stepOneEvent() {
  return act("step", { about: state.missing ? null : state.selected });
}

async function save() {
  const time = state.scene?.clock.time ?? 0;
  const href = URL.createObjectURL(await (await post("save", "{}")).blob());
  const download = `${state.world.name}-day-${dayOf(time).number}-${timeOfDay(time).replace(":", "")}.loci`;
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {HTMLInputElement} input */
async function load(input) {
  const file = input.files?.[0];
  if (!file) return;
  input.value = "";
  const loaded = await (await post("load", file)).json();
  const files = "It was made from other files than the folder's. Those take over at their next edit.";
  notify("good", "Loaded", loaded.stale ? `${file.name}\n${files}` : file.name);
  stale();
}

/** @param {string} text */
function setSpeed(text) {
  const speed = text.trim() === "max" ? null : Number(text.replace(/[×x]/, ""));
  if (Number.isNaN(speed)) notify("bad", "That is not a speed", "Type world seconds a second, such as 30, or max.");
  else act("speed", { speed });
}

/** @param {number | null} speed */
function speedControl(speed) {
  const value = speed === null ? "max" : String(speed);
  const faster = SPEEDS.find((other) => other === "max" || (speed !== null && Number(other) > speed)) ?? "max";
  const slower = SPEEDS.findLast((other) => other !== "max" && (speed === null || Number(other) < speed)) ?? value;
  return el(
    "div.speed",
    { title: "World seconds a second: any number, or max" },
    iconButton("minus", "Slower", { onclick: () => setSpeed(slower) }),
    el(
      "label",
      {},
      "×",
      el("input", { "aria-label": "Speed", value, onchange: (event) => setSpeed(event.target.value) }),
    ),
    iconButton("spawn", "Faster", { onclick: () => setSpeed(faster) }),
  );
}

export function drawHeader() {
  if (!state.scene) return;
  const { clock, files } = state.scene;
  const [day, hour, isPaused] = [
    dayOf(clock.time),
    ((clock.time + state.world.start) / HOUR) % 24,
    clock.mode === "paused",
  ];
  show(
    "header",
    iconButton("menu", "Show or hide the places", {
      class: "narrow",
      onclick: () => document.body.classList.toggle("sidebar-open"),
    }),
    el("div.brand", {}, el("span.mark"), el("h1", {}, state.world.name)),
    el(
      "div.clock",
      {},
      icon(hour >= 6 && hour < 20 ? "sun" : "moon"),
      el("time", {}, timeOfDay(clock.time, true)),
      el("span", {}, `${day.weekday}, day ${number(day.number)}`),
    ),
    el(
      "div.transport",
      {},
      iconButton("back", "Go back ten minutes", {
        onclick: () => act("skip", { to: "-10m" }),
        disabled: clock.time <= clock.span[0],
      }),
      iconButton(isPaused ? "play" : "pause", isPaused ? "Play" : "Pause", {
        class: "primary",
        onclick: togglePlaying,
      }),
      iconButton("step", "Step one event", { onclick: stepOneEvent }),
      speedControl(clock.speed),
      form(
        "form.skip",
        async ({ to }, sent) => (await act("skip", { to })) === null && sent.reset(),
        el("input", { id: "go-to", name: "to", "aria-label": "Go to a time", placeholder: "Go to 20:00 or +2h" }),
      ),
    ),
    el(
      "div.actions",
      {},
      files.warnings.length > 0 && opener("warning", `${files.warnings.length} to check`, "warnings", true),
      el(
        "button",
        {
          "data-key": "people",
          onclick: togglePeople,
          "aria-label": "People",
          "aria-pressed": String(state.people.isOpen),
          title: "The table of people",
        },
        icon("people"),
        el("span.wide", {}, "People"),
      ),
      opener("stop", "Pause when", "breaks", Boolean(clock.breaks.condition) || clock.breaks.blocked),
      opener("command", "Command", "command"),
      el(
        "button",
        {
          "data-key": "save",
          onclick: () => save().catch(complain),
          "aria-label": "Save",
          title: "Download a snapshot",
        },
        icon("save"),
        el("span.wide", {}, "Save"),
      ),
      el(
        "label.button",
        { "data-key": "load", title: "Go on from a snapshot" },
        icon("load"),
        el("span.wide", {}, "Load"),
        el("input.unseen", {
          type: "file",
          "aria-label": "Load",
          onchange: (event) => load(event.target).catch(complain),
        }),
      ),
      opener("help", "Keys", "help"),
    ),
  );
}
