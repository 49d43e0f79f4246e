// As much of the `loci` command as comparing platforms takes. It prints the hash, and the seconds that simulating took.
//   node command.js PACKAGE run|resume WORLD|SNAPSHOT --for SPAN [--set KEY=VALUE] [--observe AREA] [--save FILE]

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";

const [text, texts] = [{ type: "string" }, { type: "string", multiple: true, default: [] }];
const options = { for: text, save: text, threads: text, set: texts, observe: texts, json: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [folder, verb, subject] = positionals;
const { Simulation, World } = await import(path.resolve(folder, "node.js"));

const simulation =
  verb === "run" ? new Simulation(World.builtIn(subject, values.set)) : Simulation.fromBytes(readFileSync(subject));
values.observe.forEach((area) => simulation.submit(`observe ${area}`));
const began = performance.now();
simulation.advance(values.for);
const seconds = (performance.now() - began) / 1000;
if (values.save) writeFileSync(values.save, simulation.toBytes());
console.log(JSON.stringify({ hash: simulation.hash(), run_s: seconds }));
