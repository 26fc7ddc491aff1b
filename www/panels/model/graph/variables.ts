// States that have variables are placed and labelled by them.

import { draftVariables, type Variable } from "../../../api/bindings.js";
import type { Draft } from "../../../experiment/document.js";
import type { Point } from "../../../experiment/draft.js";
import { type Dimension, listValues } from "../../policy/dimensions.js";

/** A draft whose names or variables are at fault has none. The editor shows that fault. */
export function variablesIn({ states, stateVariables }: Draft): Variable[] {
  try {
    return draftVariables(states, stateVariables && JSON.stringify(stateVariables));
  } catch {
    return [];
  }
}

/** The first variable runs across, and turns back along a new band when it is long. The second runs up. */
export function lattice(across: Dimension, up?: Dimension): Point[] {
  const height = up?.count ?? 1;
  const width = Math.max(Math.ceil(Math.sqrt(across.count * (up ? 1.5 * height : 1))), 4);
  return across.levels.map((level = 0, at) => {
    const [band, column] = [Math.floor(level / width), level % width];
    return [
      band % 2 ? width - 1 - column : column,
      band * height + (up?.descends ? 1 : -1) * (up?.levels[at] ?? 0),
    ];
  });
}

/** Names that would be cut to `most` characters, and so all look alike, give way to their values. */
export function labelsOf(draft: Draft, states: string[], most: number): string[] {
  const variables = states.some((name) => name.length > most) ? variablesIn(draft) : [];
  return states.map((name) => {
    const values = listValues(variables, draft.states.indexOf(name))?.values;
    return values && values.length < name.length ? values : name;
  });
}
