// Finding places for labels where they cover no other label and no line.

import { clamp } from "../widgets/format.js";
import { type Box, distance, type Label, step, textWidth, type XY } from "./shapes.js";

/** A rectangle, by its centre and half of its size. */
export interface Patch {
  at: XY;
  half: XY;
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPIRAL_POINTS = 160;
/** A line is kept as points this many pixels apart. */
const SPACING = 4;

/** Points about `gap` apart that spiral out from `centre`. */
export function* around(centre: XY, gap: number): Generator<XY> {
  for (let at = 0; at < SPIRAL_POINTS; at++)
    yield step(centre, at * GOLDEN_ANGLE, gap * Math.sqrt(at));
}

export function between(from: XY, to: XY, share: number): XY {
  return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
}

export function contains({ at, half }: Patch, [x, y]: XY, slack = 0): boolean {
  return Math.abs(x - at[0]) <= half[0] + slack && Math.abs(y - at[1]) <= half[1] + slack;
}

function overlap(one: Patch, other: Patch): number {
  const depth = (axis: 0 | 1): number =>
    Math.max(0, one.half[axis] + other.half[axis] - Math.abs(one.at[axis] - other.at[axis]));
  return depth(0) * depth(1);
}

export function halfOf({ text, size, bold }: Pick<Label, "text" | "size" | "bold">): XY {
  return [textWidth(text, size, bold) / 2 + 0.2 * size, 0.62 * size];
}

export class Room {
  readonly #bounds: Box;
  readonly #taken: Patch[];
  readonly #points: XY[] = [];

  constructor(bounds: Box, taken: Patch[] = []) {
    this.#bounds = bounds;
    this.#taken = taken;
  }

  keepOff(line: readonly XY[]): void {
    line.forEach((to, at) => {
      const from = line[at - 1] ?? to;
      const steps = clamp(Math.ceil(distance(from, to) / SPACING), 1, 500);
      for (let each = 1; each <= steps; each++) this.#points.push(between(from, to, each / steps));
    });
  }

  #search(places: Iterable<XY>, half: XY): { at: XY; crowding: number } {
    const { left, top, right, bottom } = this.#bounds;
    let best = { at: [0, 0] as XY, crowding: Infinity };
    for (const [x, y] of places) {
      const at: XY = [
        clamp(x, left + half[0], right - half[0]),
        clamp(y, top + half[1], bottom - half[1]),
      ];
      const patch = { at, half };
      let crowding = this.#taken.reduce((sum, other) => sum + overlap(other, patch), 0);
      for (const point of this.#points)
        if (contains(patch, point, SPACING / 2)) crowding += SPACING;
      if (crowding < best.crowding) best = { at, crowding };
      if (crowding === 0) break;
    }
    return best;
  }

  /** Takes the first of `places` that is free for a patch, or else the least crowded. */
  take(places: Iterable<XY>, half: XY): XY {
    const { at } = this.#search(places, half);
    this.#taken.push({ at, half });
    return at;
  }

  /** The centred label at the first of `places` that is free. If none is, it is left out. */
  place(label: Label, places: Iterable<XY> = around(label.at, 0.3 * label.size)): Label[] {
    const half = halfOf(label);
    const { at, crowding } = this.#search(places, half);
    if (crowding > 0) return [];
    this.#taken.push({ at, half });
    return [{ ...label, at }];
  }
}
