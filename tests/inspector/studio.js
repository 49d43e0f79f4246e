// One `loci view` with a browser's tab on it, and the few things that every test does there.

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

/** A copy of one of the repository's folders, to be changed. */
export function copyOf(folder) {
  const copy = fs.mkdtempSync(path.join(os.tmpdir(), "loci "));
  fs.cpSync(path.join(ROOT, folder), copy, { recursive: true });
  chores.push(() => fs.rmSync(copy, { recursive: true, force: true }));
  return copy;
}

export async function serve(words) {
  const server = spawn(LOCI, ["view", ...words, "--port", "0", "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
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
    await this.sees(".clock time", shown);
    await this.button("Play").waitFor();
  }

  async visit(name) {
    await this.type("Search by name", name);
    await this.page.locator(`#subject h2[title="${name}"]`).waitFor();
  }

  async tab(name) {
    await this.page.getByRole("tab", { name }).click();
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
