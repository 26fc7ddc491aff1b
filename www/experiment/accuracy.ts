// What the page and the command say about the error of a solve.

import { show } from "../widgets/format.js";

/** Describes a solve that begins now, from the error that remains in each of its rounds. */
export function solvingProgress(): (error: number) => string {
  const began = performance.now();
  return (error) =>
    `Solving for ${((performance.now() - began) / 1000).toFixed(1)} s: the error is at most ${show(error, 2)}`;
}
