// Finding free places for the graph's actions and labels.

import { step, type XY } from "../../../plot/shapes.js";
import { clamp } from "../../../widgets/format.js";

export interface Box {
  at: XY;
  half: XY;
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPIRAL_POINTS = 120;

/** Points about `gap` apart that spiral out from `centre`. */
export function* around(centre: XY, gap: number): Generator<XY> {
  for (let at = 0; at < SPIRAL_POINTS; at++)
    yield step(centre, at * GOLDEN_ANGLE, gap * Math.sqrt(at));
}

function overlap(one: Box, other: Box): number {
  const depth = (axis: 0 | 1): number =>
    Math.max(0, one.half[axis] + other.half[axis] - Math.abs(one.at[axis] - other.at[axis]));
  return depth(0) * depth(1);
}

export class Room {
  readonly #size: XY;
  readonly #taken: Box[];

  constructor(width: number, height: number, taken: Box[]) {
    this.#size = [width, height];
    this.#taken = taken;
  }

  /** Takes the first of `places` that is free for a box, or else the least crowded. */
  take(places: Iterable<XY>, half: XY): XY {
    const inside = (value: number, axis: 0 | 1): number =>
      clamp(value, half[axis], this.#size[axis] - half[axis]);
    let [best, least]: [XY, number] = [[0, 0], Infinity];
    for (const [x, y] of places) {
      const at: XY = [inside(x, 0), inside(y, 1)];
      const crowding = this.#taken.reduce((sum, box) => sum + overlap(box, { at, half }), 0);
      if (crowding < least) [best, least] = [at, crowding];
      if (least === 0) break;
    }
    this.#taken.push({ at: best, half });
    return best;
  }
}
