// A model as formulas, and edits to it. Each returns a new system, which may have mistakes.

import { notchOf } from "../widgets/format.js";
import type { FormulaDraft } from "./document.js";
import { own } from "./draft.js";

export interface ModelParameter {
  value: number;
  min?: number | undefined;
  max?: number | undefined;
  step?: number | undefined;
}

/** The two ends of a range, or named choices with the condition for each. */
export type Action = [from: string, to: string] | Record<string, string>;

export interface System {
  parameters?: Record<string, ModelParameter> | undefined;
  start: Record<string, string>;
  actions: Record<string, Action>;
  noise?: Record<string, string> | undefined;
  next: Record<string, string>;
  cost?: string | undefined;
  end?: string | undefined;
  endCost?: string | undefined;
  finalCost?: string | undefined;
}

export type Section = "parameters" | "start" | "actions" | "noise" | "next";
export type Role = "parameter" | "state" | "action" | "noise";

/** The most names that the core reads in one system. */
export const MOST_NAMES = 200;
export const LONE_FORMULAS = ["cost", "finalCost", "end", "endCost"] as const;

const NAME = String.raw`[\p{Alphabetic}_][\p{Alphabetic}\d_]*`;
const WHOLE_NAME = new RegExp(`^${NAME}$`, "u");
/** A number is matched too, so that its exponent is not taken for a name. */
const TOKEN = new RegExp(String.raw`[\d.]+(?:[eE][+-]?\d+)?|(${NAME})(\s*\()?`, "gu");

export function isName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

/** The names in a formula with their places, but not those of its functions. */
export function namesIn(formula: string): { name: string; at: number }[] {
  return [...formula.matchAll(TOKEN)].flatMap(({ 1: name, 2: bracket, index }) =>
    name && !bracket ? { name, at: index } : [],
  );
}

export function rolesOf({ parameters, start, actions, noise }: System): Map<string, Role> {
  const choices = Object.values(actions).filter((action) => !Array.isArray(action));
  const each = (role: Role, ...records: (object | undefined)[]): [string, Role][] =>
    records.flatMap((record) => Object.keys(record ?? {})).map((name) => [name, role]);
  return new Map([
    ...each("parameter", parameters),
    ...each("state", start),
    ...each("action", actions, ...choices),
    ...each("noise", noise),
  ]);
}

/** Every part of a system that a fault can be placed in, as the core names it. */
export function fieldsOf(system: System): string[] {
  const { parameters = {}, start, actions, noise = {}, next } = system;
  const within = (field: string, record: object): string[] =>
    Object.keys(record).map((name) => `${field}.${name}`);
  const ofActions = Object.entries(actions).flatMap(([name, action]) =>
    Array.isArray(action)
      ? [`actions.${name}[0]`, `actions.${name}[1]`]
      : within(`actions.${name}`, action),
  );
  const sections = Object.entries({
    parameters,
    start,
    actions,
    noise,
    next: { ...start, ...next },
  });
  return [...sections.flatMap((section) => within(...section)), ...ofActions, ...LONE_FORMULAS];
}

export function blankFormulas(): FormulaDraft {
  return {
    format: "riskgrad-model",
    version: 3,
    name: "My formulas",
    discount: 0.9,
    system: {
      start: { x: "0" },
      actions: { u: ["0", "2"] },
      noise: { w: "uniform(0, 2)" },
      next: { x: "min(max(x + u - w, 0), 5)" },
      cost: "u + (x - 3)^2",
    },
  };
}

/** Without a value, the entry is removed. One that is there keeps its place. */
export function withKey<Value>(
  record: Record<string, Value> | undefined,
  name: string,
  value?: Value,
): Record<string, Value> {
  const pairs = Object.entries({ ...record, [name]: value });
  return Object.fromEntries(pairs.filter((pair): pair is [string, Value] => pair[1] !== undefined));
}

export function withEntry<Key extends Section>(
  system: System,
  section: Key,
  name: string,
  value?: NonNullable<System[Key]>[string],
): System {
  return { ...system, [section]: withKey<unknown>(system[section], name, value) };
}

/** Gives something a new name, in every formula too. */
export function rename(system: System, old: string, name: string): System {
  const rewrite = (formula: string): string =>
    formula.replace(TOKEN, (token) => (token === old ? name : token));
  const within = <Value>(
    record: Record<string, Value> | undefined,
    change: (value: Value) => Value,
  ): Record<string, Value> =>
    Object.fromEntries(
      Object.entries(record ?? {}).map(([key, value]) => [key === old ? name : key, change(value)]),
    );
  return {
    parameters: within(system.parameters, (parameter) => parameter),
    start: within(system.start, rewrite),
    actions: within(system.actions, (action) =>
      Array.isArray(action) ? (action.map(rewrite) as Action) : within(action, rewrite),
    ),
    noise: within(system.noise, rewrite),
    next: within(system.next, rewrite),
    ...Object.fromEntries(LONE_FORMULAS.map((key) => [key, system[key] && rewrite(system[key])])),
  };
}

/** The span of a parameter's slider, if it has one. */
export function rangeOf({ min, max }: ModelParameter): [number, number] | undefined {
  return min !== undefined && max !== undefined && min < max ? [min, max] : undefined;
}

/** Unless it says otherwise, a parameter that is written in whole numbers keeps to them. */
export function stepOf(parameter: ModelParameter): number {
  const { value, step } = parameter;
  const [min, max] = rangeOf(parameter) ?? [0, Math.abs(value) || 1];
  const isWhole = [value, min, max].every(Number.isInteger) && max - min > 1;
  return step ?? (isWhole ? 1 : notchOf([min, max]));
}

/** A typed value widens the range to hold it. A dragged one leaves the step as it was. */
export function setParameter(
  system: System,
  name: string,
  value: number,
  isDragged: boolean,
): System {
  const old = own(system.parameters, name);
  if (!old) return system;
  const { min, max } = old;
  const next = {
    ...old,
    value,
    min: min !== undefined && value < min ? Math.min(2 * value, 0) : min,
    max: max !== undefined && value > max ? Math.max(2 * value, 0) : max,
  };
  if (isDragged && stepOf(next) !== stepOf(old)) next.step = stepOf(old);
  return withEntry(system, "parameters", name, next);
}
