// States that are named by their variables, such as `x=1, y=2`, are placed and labelled by them.

import type { Point } from "../../../experiment/draft.js";
import { ASSIGNMENTS, type Dimension, levelName, variablesOf } from "../../policy/dimensions.js";

export function variablesIn(states: string[]): Dimension[] {
  return states.every((name) => ASSIGNMENTS.test(name)) ? variablesOf(states, () => true) : [];
}

/** The first variable runs across, and turns back along a new band when it is long. The second runs up. */
export function lattice(across: Dimension, up?: Dimension): Point[] {
  const height = up?.count ?? 1;
  const width = Math.max(Math.ceil(Math.sqrt(across.count * (up ? 1.5 * height : 1))), 4);
  return across.levels.map((level = 0, at) => {
    const [band, column] = [Math.floor(level / width), level % width];
    return [band % 2 ? width - 1 - column : column, band * height - (up?.levels[at] ?? 0)];
  });
}

/** Names that would be cut to `most` characters, and so all look alike, give way to their values. */
export function labelsOf(states: string[], most: number): string[] {
  const variables = states.some((name) => name.length > most) ? variablesIn(states) : [];
  return states.map(
    (name, at) => variables.map((each) => levelName(each, each.levels[at] ?? 0)).join(",") || name,
  );
}
