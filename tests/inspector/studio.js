// One `loci view` with a browser's tab on it, and the few things that every test does there.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const LOCI = process.env.LOCI ?? path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/loci");
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

const chores = [];
process.on("exit", () => chores.forEach((chore) => chore()));

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: QUIET });
}

function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "loci "));
  chores.push(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A copy of one of the repository's folders, to be changed. */
export function copyOf(folder) {
  const copy = scratchFolder();
  fs.cpSync(path.join(ROOT, folder), copy, { recursive: true });
  return copy;
}

/** What the command answers with `--json`. */
export function loci(...words) {
  return JSON.parse(execFileSync(LOCI, [...words, "--json"], { maxBuffer: 1 << 28 }));
}

export async function serve(words, port = "0") {
  const server = spawn(LOCI, ["view", ...words, "--port", port, "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
  chores.push(() => server.kill());
  const ended = once(server, "exit").then(([status]) => Promise.reject(new Error(`loci view ended with ${status}`)));
  const [greeting] = await Promise.race([once(server.stdout, "data"), ended]);
  return { server, address: /http:\S+/.exec(greeting)[0] };
}

export class Studio {
  errors = [];

  static async open(browser, words, settings = {}) {
    const studio = new Studio();
    Object.assign(studio, await serve(words));
    studio.context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      reducedMotion: "reduce",
      ...settings,
    });
    studio.context.setDefaultTimeout(30_000);
    studio.page = await studio.context.newPage();
    studio.page.on("pageerror", (error) => studio.errors.push(error.stack));
    // A refusal is logged as a failed load, and is no fault.
    studio.page.on(
      "console",
      (line) => line.type() === "error" && !/status of 422/.test(line.text()) && studio.errors.push(line.text()),
    );
    await settings.prepare?.(studio.page);
    await studio.page.goto(studio.address);
    await studio.page.locator(".clock time").waitFor();
    studio.folder = new URL(await studio.page.locator("script").getAttribute("src"), studio.address).href.replace(
      "main.js",
      "",
    );
    return studio;
  }

  async close() {
    await this.context.close();
    this.server.kill();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Waits until some part of the page has a text. */
  sees(selector, hasText) {
    return this.page.locator(selector, { hasText }).first().waitFor();
  }

  async type(label, text) {
    const field = this.page.locator(`input[aria-label="${label}"]`);
    await field.fill(text);
    await field.press("Enter");
  }

  async goTo(time, shown) {
    await this.type("Go to a time", time);
    // The field is cleared once the server has set out.
    await this.page.waitForFunction(() => !document.getElementById("go-to").value);
    await this.settled();
    await this.sees(".clock time", shown);
  }

  async visit(name) {
    await this.type("Search", name);
    await this.page.locator(`#subject h2[title="${name}"]`).waitFor();
  }

  async tab(name) {
    await this.page.getByRole("tab", { name }).click();
  }

  async command(line) {
    await this.button("Command").click();
    await this.type("Command", line);
    await this.page.waitForFunction(() => !document.querySelector('input[aria-label="Command"]').value);
    await this.page.keyboard.press("Escape");
  }

  /** Lets time pass until a condition turns true. */
  async goUntil(condition) {
    await this.button("Pause when").click();
    await this.type("Condition", condition);
    await this.sees(".popover code", condition);
    await this.goTo("+6d", /:/);
    await this.sees(".notice.stopped", "has become true");
    await this.button("Clear").click();
    await this.button("Clear").waitFor({ state: "detached" });
    await this.page.keyboard.press("Escape");
  }

  /** Downloads a snapshot, and returns its path. */
  async save() {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button("Save").click()]);
    const file = path.join(scratchFolder(), "saved.loci");
    await download.saveAs(file);
    return file;
  }

  async load(file) {
    const answer = this.page.waitForResponse(/\/load$/);
    await this.page.getByLabel("Load").setInputFiles(file);
    assert.equal((await answer).status(), 200);
    await this.settled();
  }

  /** Waits until time stands still, and the side panel is of that instant with its past looked up. */
  settled() {
    const wait = async (folder) => {
      const { state, stale } = await import(`${folder}state.js`);
      const { extraWanted } = await import(`${folder}panels/subject.js`);
      // An answer that is on its way may be from before, but the one after it cannot be.
      const [scenes, subjects] = [new Set(), new Set()];
      for (
        const deadline = Date.now() + 120_000;
        Date.now() < deadline;
        await new Promise((on) => setTimeout(on, 15))
      ) {
        const { scene, subject, selected, missing } = state;
        const part = extraWanted()?.tab.toLowerCase();
        const isWhole =
          subject?.name === selected && subject.record?.looking_back === false && (!part || part in subject);
        const isNow = missing || (subjects.add(subject).size > 2 && isWhole && subject.time === scene.clock.time);
        if (scenes.add(scene).size > 2 && scene.clock.mode === "paused" && isNow) return;
        if (scenes.size <= 2 || subjects.size <= 2) stale();
      }
      throw new Error("the page never came to rest");
    };
    return this.page.evaluate(wait, this.folder);
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  /** The plan of a settlement that is in view, by its place in the scene. */
  plan(nth = 0) {
    const find = async ([folder, nth]) => {
      const [{ state }, { planOf }] = await Promise.all([import(`${folder}state.js`), import(`${folder}map/plans.js`)]);
      const { floors, districts } = planOf(state.scene.settlements[nth]?.id) ?? {};
      return floors && { floors, districts };
    };
    return this.until(() => this.page.evaluate(find, [this.folder, nth]));
  }

  /** The texts that the map is next painted with, each with its colour. */
  writing() {
    const listen = async (folder) => {
      const [pen, written] = [document.getElementById("map").getContext("2d"), {}];
      pen.fillText = (text, ...rest) => {
        written[text] = pen.fillStyle;
        CanvasRenderingContext2D.prototype.fillText.call(pen, text, ...rest);
      };
      (await import(`${folder}state.js`)).changed();
      await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
      delete pen.fillText;
      return written;
    };
    return this.page.evaluate(listen, this.folder);
  }

  /** The scene that the map was last drawn from. */
  scene() {
    return this.page.evaluate(async (folder) => (await import(`${folder}state.js`)).state.scene, this.folder);
  }

  async until(question) {
    for (const deadline = Date.now() + 30_000; Date.now() < deadline; await this.page.waitForTimeout(40)) {
      const answer = await question(await this.scene());
      if (answer) return answer;
    }
    throw new Error(`never came to pass: ${question}`);
  }

  /** Where on the page a point of the plane is. */
  async pixelOf(point) {
    const convert = async ([folder, point]) => (await import(`${folder}map/camera.js`)).toScreen(point);
    const [[x, y], map] = await Promise.all([
      this.page.evaluate(convert, [this.folder, point]),
      this.page.locator("#map").boundingBox(),
    ]);
    return [map.x + x, map.y + y];
  }

  /** Where on the page the middle of a tile is. */
  async pixelOfTile(area, [x, y]) {
    const find = async ([folder, area]) => {
      const [{ state }, { planOf }] = await Promise.all([import(`${folder}state.js`), import(`${folder}map/plans.js`)]);
      return state.scene.settlements
        .flatMap(({ id }) => planOf(id)?.floors ?? [])
        .find(({ areas }) => areas[0].name === area)?.frame.at;
    };
    const corner = await this.until(() => this.page.evaluate(find, [this.folder, area]));
    return this.pixelOf([corner[0] + x + 0.5, corner[1] + y + 0.5]);
  }

  async clickTile(area, tile) {
    await this.page.mouse.click(...(await this.pixelOfTile(area, tile)));
  }
}
