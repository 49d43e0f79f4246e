// Node's `fetch` reads no files, so the module is read here. `init` then has nothing left to do.
import { readFileSync } from "node:fs";

import { initSync } from "./genius_loci.js";

initSync({ module: readFileSync(new URL("genius_loci_bg.wasm", import.meta.url)) });

export * from "./genius_loci.js";
export { default } from "./genius_loci.js";
