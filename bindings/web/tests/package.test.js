// The installed package, in Node and in Chromium. `check` runs this in a folder that has it and the sample.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { after, before, test } from "node:test";

import * as calls from "./calls.js";

const { launch, LOCI } = await import(process.env.STUDIO);
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const HASHES = {
  aDayInTheValleyInFramesWithABudget: JSON.parse(execFileSync(LOCI, ["run", "valley", "--for", "1d", "--json"])).hash,
};

let server, browser, page;
const errors = [];

before(async () => {
  server = createServer(async ({ url }, response) => {
    const file = await readFile(path.join(".", path.normalize(url))).catch(() => null);
    response.writeHead(file ? 200 : 404, { "content-type": TYPES[path.extname(url)] ?? "text/plain" }).end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  browser = await launch();
  page = await browser.newPage({ viewport: { width: 1100, height: 900 } });
  page.on("pageerror", (error) => errors.push(error.stack));
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
  await page.locator("#date", { hasText: "day 1" }).waitFor();
  await page.selectOption("#speed", "0");
});

after(async () => {
  await browser?.close();
  server.close();
});

for (const [name, call] of Object.entries(calls)) {
  test(`in Node: ${name}`, () => assert.equal(call(), HASHES[name]));
  test(`in Chromium: ${name}`, async () => {
    assert.equal(await page.evaluate(async (name) => (await import("./calls.js"))[name](), name), HASHES[name]);
  });
}

test("the sample shows the pub's evening, says why, and goes back to a save", async () => {
  const shows = (words) => page.locator("#date", { hasText: words }).waitFor();
  await page.selectOption("#place", "village-1/pub");
  await page.click("#skip");
  await page.click("#skip");
  await shows(" 19:");
  await page.click("#save");
  await page.click("#map");
  await page.locator("#why", { hasText: "village-1/" }).waitFor();
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  await page.click("#skip");
  await shows("day 2");
  await page.click("#load");
  await shows(" 19:");
  assert.deepEqual(errors, []);
});
