// The server without a page: whom it refuses, and that nobody can hold it up.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "./studio.js";

const { server, address } = await serve(["valley", "--set", "membrane.keep=0"]);
after(() => server.kill());
const { hostname, port } = new URL(address);
const folder = /"(\/page-\w+\/)main.js"/.exec(await (await fetch(address)).text())[1];

async function send(path, body, headers = {}, method = "POST") {
  const request = http.request({
    hostname,
    port,
    path,
    method,
    agent: false,
    headers: { "Content-Type": "application/json", ...headers },
  });
  request.end(body);
  const [response] = await once(request, "response");
  return { status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() };
}

const ask = async (question) => JSON.parse((await send(`${folder}ask`, JSON.stringify(question))).text);
const VIEW = { ask: "frame", centre: [70, 40], size: [800, 600], scale: 10, refines: false, follows: false };

async function refuses(answer, status, cause) {
  const { status: given, text } = await answer;
  assert.equal(given, status, text);
  assert.match(JSON.parse(text).error, cause);
}

test("it listens on loopback, and refuses a foreign Host or Origin", async () => {
  assert.equal(hostname, "127.0.0.1");
  for (const Host of ["example.com", `localhost.example.com:${port}`, "192.0.2.1", "example.com@localhost"]) {
    await refuses(send("/", "", { Host }, "GET"), 403, /foreign Host/);
  }
  for (const Origin of ["http://example.com", "null", "http://127.0.0.1:1"]) {
    await refuses(send(`${folder}ask`, '{"ask":"play"}', { Origin }), 403, /foreign Origin/);
  }
  assert.equal((await ask(VIEW)).clock.mode, "paused");
  const own = { Host: `localhost:${port}`, Origin: `http://localhost:${port}` };
  assert.equal((await send(`${folder}ask`, '{"ask":"world"}', own)).status, 200);
});

test("a bad request gets a 4xx with its cause", async () => {
  const asking = (question) => send(`${folder}ask`, JSON.stringify(question));
  await refuses(send(`${folder}../../Cargo.toml`, "", {}, "GET"), 404, /nothing at/);
  await refuses(send(`${folder}ask`, "", {}, "GET"), 405, /takes POST/);
  await refuses(send(`${folder}ask`, "{}", { "Content-Type": "text/plain" }), 415, /application\/json/);
  await refuses(send(`${folder}ask`, "", { "Content-Length": "9999999999" }), 413, /at most/);
  await refuses(send(`${folder}ask`, "{"), 400, /EOF/);
  await refuses(send(`${folder}load`, "LOCISNAP", { "Content-Type": "application/octet-stream" }), 422, /snapshot/);
  await refuses(asking({ ask: "dance" }), 400, /unknown variant `dance`/);
  await refuses(asking({ ask: "plan", settlement: -1 }), 400, /-1/);
  for (const [question, cause] of [
    [{ ask: "plan", settlement: 99 }, /no plan/],
    [{ ...VIEW, scale: 0 }, /a scale is from/],
    [{ ask: "speed", speed: -2 }, /a speed is from/],
    [{ ask: "go_to", time_ms: 2 ** 62 }, /10,000 years/],
    [{ ask: "skip", to: "25:00" }, /not a time/],
    [{ ask: "skip", to: "day 4000000000" }, /10,000 years/],
    [{ ask: "subject", name: "village-1/ana", window_ms: 0 }, /village-1\/anna/],
    [{ ask: "break_when", condition: "nearest(bed) == none", blocked: false }, /need an actor/],
    [{ ask: "command", line: "load /etc/passwd" }, /not built in, nor in the world's folder/],
    [{ ask: "command", line: "patch ../.." }, /not built in, nor in the world's folder/],
    [{ ask: "command", line: "load fishng" }, /fishing/],
    [{ ask: "command", line: "load fishing\n0s load /etc/passwd" }, /one line/],
    [{ ask: "take_back", command: 7 }, /another line of time/],
    [{ ask: "return", line: 7 }, /given up/],
    [{ ask: "people", sought: { kind: "dragon" }, columns: [], descending: false, shown: 1 }, /no kind `dragon`/],
    [{ ask: "walk", player: "village-1/anna", step: [1, 0] }, /not a player/],
    [{ ask: "paint", area: "village-1/pub", tiles: [[4e9, 1]], wall: true }, /not on this map/],
    [{ ask: "paint", area: "village-1", tiles: [[1, 1]], wall: true }, /no map/],
    [{ ask: "place", area: "village-1/pub", kind: "bed", name: "a]\n[b", every_copy: true }, /not a name/],
    [{ ask: "place", area: "village-1/pub", kind: 'bed"\nx = "', name: "b", every_copy: true }, /unknown kind/],
    [{ ask: "undo" }, /no edit/],
  ]) {
    await refuses(asking(question), 422, cause);
  }
});

test("a tab that hangs or closes holds nothing up, and stops counting as an observer", async () => {
  const expanded = (scene) => scene.settlements.some(({ expanded }) => expanded.length);
  const first = await ask({ ...VIEW, refines: true });
  assert.ok(expanded(first));
  assert.deepEqual((await ask({ ...VIEW, tab: first.tab, refines: true })).tab, first.tab);
  await ask({ ask: "speed", speed: 600 });
  await ask({ ask: "play" });
  // One never finishes its request, and the other never reads its answers.
  const [mute, deaf] = [net.connect(port, hostname), net.connect(port, hostname).pause()];
  mute.write(
    `POST ${folder}ask HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 50\r\n\r\n{`,
  );
  deaf.write(`GET ${folder}layout.css HTTP/1.1\r\nHost: localhost\r\n\r\n`.repeat(2000));
  const before = (await ask(VIEW)).clock.time;
  for (let tries = 0; expanded(await ask(VIEW)); tries++) {
    assert.ok(tries < 300);
    await sleep(100);
  }
  assert.ok((await ask(VIEW)).clock.time > before);
  assert.notDeepEqual((await ask({ ...VIEW, tab: first.tab })).tab, first.tab, "its handle has lapsed");
  [mute, deaf].forEach((socket) => socket.destroy());
});

test("the tree lists and counts those who ride in something", async (context) => {
  const harbour = await serve(["harbour"]);
  context.after(() => harbour.server.kill());
  const page = /"\/(page-\w+\/)main.js"/.exec(await (await fetch(harbour.address)).text())[1];
  const asking = async (question) => {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) };
    return (await fetch(new URL(`/${page}ask`, harbour.address), request)).json();
  };
  const open = [null, "harbour", "town", "quay"].map((name) => ({ name, shown: 100 }));
  const quay = async () => {
    const rows = await asking({ ask: "tree", open });
    const { people } = rows.find(({ entry }) => entry.name === "quay");
    return { people, hasJory: rows.some(({ entry }) => entry.name === "jory") };
  };
  const before = await quay();
  assert.equal(before.hasJory, false);
  assert.equal((await asking({ ask: "command", line: "do move jory to gannet" })).error, undefined);
  assert.deepEqual(await quay(), { people: before.people + 1, hasJory: true });
});
