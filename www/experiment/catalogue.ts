// The core's list of objectives, algorithms and examples, and what the page reads from it.

import { type Catalogue, catalogue, type Entry, type Objective, type Parameter } from "../api/bindings.js";

let cached: Catalogue | undefined;

export function entries(group: keyof Catalogue): Entry[] {
  cached ??= catalogue();
  return cached[group];
}

export function entry(group: keyof Catalogue, name: string): Entry {
  const found = entries(group).find((each) => each.name === name);
  if (found) return found;
  const names = entries(group).map((each) => each.name);
  throw new Error(`${JSON.stringify(name)} is not one of the ${group}: ${names.join(", ")}`);
}

/** Every parameter that has a default, written out. */
export function defaults({ parameters }: Entry): Record<string, unknown> {
  const given = parameters.filter(({ initial }) => initial !== undefined);
  return Object.fromEntries(given.map(({ name, initial }) => [name, initial]));
}

export function fieldOf(objective: Objective, name: string): unknown {
  return (objective as Record<string, unknown>)[name];
}

/** An objective of another kind, which keeps the parameters that the two share. */
export function asKind(objective: Objective, kind: string): Objective {
  const fields = Object.entries(defaults(entry("objectives", kind)));
  const kept = fields.map(([name, initial]) => [name, fieldOf(objective, name) ?? initial]);
  return { kind, ...Object.fromEntries(kept) } as Objective;
}

/** The parameter that sets how cautious an objective is: the one to sweep. */
export interface Dial extends Pick<Parameter, "name" | "label"> {
  span: [number, number];
}

export function dialOf(objective: Objective): Dial | undefined {
  for (const { name, label, domain } of entry("objectives", objective.kind).parameters) {
    if (label && domain.type === "number") return { name, label, span: domain.slider };
  }
  return undefined;
}

/** Such as "CVaR, α 0.5". */
export function describeObjective(objective: Objective): string {
  const { label, parameters } = entry("objectives", objective.kind);
  const parts = parameters.flatMap(({ name, label }) => {
    const value = fieldOf(objective, name);
    if (typeof value === "string") return [value];
    return typeof value === "number" ? [`${label.toLowerCase()} ${value}`] : [];
  });
  return [label, ...parts].join(", ");
}
