// The core's list of objectives, algorithms and examples, and what the page reads from it.

import {
  type Catalogue,
  catalogue,
  type Entry,
  type Objective,
  type Parameter,
} from "../api/bindings.js";
import type { RunSpec } from "../engine/trace.js";

let cached: Catalogue | undefined;

type Group = Exclude<keyof Catalogue, "suited">;

function all(): Catalogue {
  cached ??= catalogue();
  return cached;
}

export function entries(group: Group): Entry[] {
  return all()[group];
}

/** The algorithms that work with a kind of objective. The first is the one to start with. */
export function algorithmsFor(kind: string): string[] {
  return all().suited.find(([name]) => name === kind)?.[1] ?? [];
}

export function entry(group: Group, name: string): Entry {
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

type Method = Pick<RunSpec, "objective" | "algorithm" | "settings">;

/** Another kind of objective. It keeps the parameters that the two share, and if it can the algorithm. */
export function withKind({ objective, algorithm, settings }: Method, kind: string): Method {
  const fields = Object.entries(defaults(entry("objectives", kind)));
  const kept = fields.map(([name, initial]) => [name, fieldOf(objective, name) ?? initial]);
  const next = { kind, ...Object.fromEntries(kept) } as Objective;
  const suited = algorithmsFor(kind);
  const [first = algorithm] = suited;
  if (suited.includes(algorithm) && first === algorithmsFor(objective.kind)[0])
    return { objective: next, algorithm, settings };
  return { objective: next, algorithm: first, settings: defaults(entry("algorithms", first)) };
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
  const parts = parameters.flatMap(({ name, label, domain }) => {
    const value = fieldOf(objective, name);
    if (typeof value === "string" && domain.type === "choice")
      return [domain.captions[domain.options.indexOf(value)] ?? value];
    return typeof value === "number" ? [`${label.toLowerCase()} ${value}`] : [];
  });
  return [label, ...parts].join(", ");
}
