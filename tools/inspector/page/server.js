// Asking the simulation. The page only ever asks, one question of each sort at a time, so it cannot flood the server.

/** The server has said no, and why. Any other error means that it could not be reached. */
export class Refusal extends Error {}

/**
 * @param {string} route
 * @param {Blob | string} body
 */
export async function post(route, body) {
  const type = typeof body === "string" ? "application/json" : "application/octet-stream";
  const response = await fetch(new URL(route, import.meta.url), {
    method: "POST",
    headers: { "Content-Type": type },
    body,
  });
  // The server has been started anew as another version, which has another page.
  if (response.status === 404) location.reload();
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

/**
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {object} details
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, details = {}) {
  return (await post("ask", JSON.stringify({ ask: name, ...details }))).json();
}

/**
 * Does some asking over and over while the tab is visible, and less often if the answers are slow in coming.
 * @param {() => Promise<void>} work
 * @param {() => number} period in milliseconds
 * @param {(error: unknown) => void} failed
 * @returns {() => void} has it done again at once
 */
export function keepDoing(work, period, failed) {
  let isWanted = false;
  let wake = () => {};
  (async () => {
    for (;;) {
      const began = performance.now();
      let rest = 500;
      isWanted = false;
      try {
        if (!document.hidden) {
          await work();
          const took = performance.now() - began;
          rest = Math.max(period() - took, Math.min((took * period()) / 100, 2000));
        }
      } catch (error) {
        failed(error);
      }
      if (isWanted) continue;
      await new Promise((resolve) => {
        wake = () => resolve(null);
        setTimeout(resolve, rest);
      });
    }
  })();
  return () => {
    isWanted = true;
    wake();
  };
}
