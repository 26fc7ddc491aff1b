// The variables in the names of states and actions, such as `x=1, y=2`, as axes to draw along.

import { extent } from "d3-array";
import type { AxisSpec } from "../../plot/axes.js";

export interface Dimension {
  name: string;
  /** Its levels are the whole numbers from `first` on. */
  first: number;
  count: number;
  /** The names of the levels, which then count from 0, if they are not numbers in a row. */
  names?: string[];
  /** Whether its levels are in an order that means something, as numbers are. */
  isOrdered: boolean;
  /** Whether it is drawn from the top down. */
  descends?: boolean;
  /** By state or action: its level, counted from 0. It is absent for a name that does not fit. */
  levels: (number | undefined)[];
}

type Assignments = [name: string, value: string][];

/** The form in which formulas name their states and actions. */
export const ASSIGNMENTS = /^[^=,]+=[^=,]+(, ?[^=,]+=[^=,]+)*$/;

/** The variables and the values in such a name: `x,y` and `1,2` for `x=1, y=2`. Other names have no variables. */
export function splitName(name: string): { variables?: string; values: string } {
  if (!ASSIGNMENTS.test(name)) return { values: name };
  const pairs = parse(name);
  return {
    variables: pairs.map(([each]) => each).join(),
    values: pairs.map(([, each]) => each).join(),
  };
}

const FORMS: [RegExp, (match: RegExpExecArray) => Assignments][] = [
  [ASSIGNMENTS, ([all]) => all.split(/, ?/).map((each) => each.split("=") as Assignments[0])],
  [/^(\D+) (-?\d+)$/, ([, name = "", value = ""]) => [[name, value]]],
  [
    /^(\d+),(\d+)$/,
    ([, row = "", column = ""]) => [
      ["column", column],
      ["row", row],
    ],
  ],
];

function parse(name: string): Assignments {
  for (const [form, read] of FORMS) {
    const match = form.exec(name);
    if (match) return read(match);
  }
  return [];
}

/** Numbers that fill less than this share of their range are listed, and not laid out to scale. */
const SPARSEST = 0.2;

function dimensionOf(name: string, values: (string | undefined)[]): Dimension {
  const distinct = [...new Set(values)].filter((value) => value !== undefined);
  const numbers = distinct.map(Number);
  const isOrdered = numbers.every(Number.isFinite);
  const [first = 0, last = 0] = extent(numbers);
  const [count, descends] = [last - first + 1, name === "row"];
  if (numbers.every(Number.isSafeInteger) && distinct.length >= SPARSEST * count) {
    const levels = values.map((value) => (value === undefined ? value : Number(value) - first));
    return { name, first, count, isOrdered, descends, levels };
  }
  const names = isOrdered ? distinct.sort((a, b) => Number(a) - Number(b)) : distinct;
  const places = new Map<string | undefined, number>(names.map((each, at) => [each, at]));
  const levels = values.map((value) => places.get(value));
  return { name, first: 0, count: names.length, names, isOrdered, descends, levels };
}

/**
 * The variables that `names` share, if any. A name that is not `needed`, such as that of a terminal
 * state, may lack them.
 */
export function variablesOf(names: string[], isNeeded: (at: number) => boolean): Dimension[] {
  const parsed = names.map(parse);
  const pattern = parsed.find((_, at) => isNeeded(at)) ?? [];
  const fits = parsed.map(
    (each) =>
      each.length === pattern.length && each.every(([name], at) => name === pattern[at]?.[0]),
  );
  if (fits.some((fit, at) => !fit && isNeeded(at))) return [];
  return pattern.map(([name], place) =>
    dimensionOf(
      name,
      parsed.map((each, at) => (fits[at] ? each[place]?.[1] : undefined)),
    ),
  );
}

/** The names themselves as one dimension. A few numbers are only labels, as in Gymnasium's tables. */
export function listOf(name: string, names: string[]): Dimension {
  if (names.length > 8 && names.every((each) => /^-?\d+$/.test(each)))
    return dimensionOf(name, names);
  return {
    name,
    first: 0,
    count: names.length,
    names,
    isOrdered: false,
    levels: names.map((_, at) => at),
  };
}

export function levelName({ first, names }: Dimension, level: number): string {
  return names?.[level] ?? String(first + level).replace("-", "−");
}

/** An axis with half a level of room at each end. */
export function axisOf({ name, first, count, names, descends }: Dimension): AxisSpec {
  const ends = [first - 0.5, first + count - 0.5] as const;
  return { label: name, domain: descends ? [ends[1], ends[0]] : ends, whole: true, names };
}
