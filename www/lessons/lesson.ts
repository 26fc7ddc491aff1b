// A lesson as the page receives it, and the numbers that its text may ask for.

import type { Preset } from "../experiment/scenes.js";

/** What is read from the experiment itself. */
export const SET = [
  "alpha",
  "weight",
  "radius",
  "tau",
  "iteration",
  "theta",
  "startTheta",
  "optimalTheta",
  "nashGap",
] as const;

/** A number, or the name of one: `value` in the live lab, `case.value` in one of its cases. */
export type Term = number | string;

/** `left − less` must stand in `relation` to `right`. */
export interface Requirement {
  left: Term;
  less: Term;
  relation: "<" | "<=" | "=" | ">=" | ">";
  right: Term;
  tolerance: number;
  hint: string;
}

export interface Prediction {
  type: "predict";
  html: string;
  choices: { html: string; isRight: boolean }[];
  explanation: string;
}

export interface Exercise {
  type: "exercise";
  html: string;
  /** The term `answer` is the number that the reader types. */
  requirements: Requirement[];
}

export type Block = { type: "text"; html: string } | { type: "lab" } | Prediction | Exercise;

/** A lab with the blocks that follow it. The first part also has those before. */
export interface Part {
  preset?: Preset;
  /** Fixed variations on the preset, by name. */
  cases: Record<string, Preset>;
  /** Every number that the blocks name. */
  facts: string[];
  blocks: Block[];
}

export interface Lesson {
  title: string;
  summary: string;
  parts: Part[];
}

/** The case, which is "" for the live lab, and the quantity. */
export function splitFact(fact: string): [string, string] {
  const dot = fact.indexOf(".");
  return [fact.slice(0, Math.max(dot, 0)), fact.slice(dot + 1)];
}

export function isMet(
  { left, less, relation, right, tolerance }: Requirement,
  facts: Record<string, number | undefined>,
): boolean {
  const read = (term: Term): number =>
    typeof term === "number" ? term : (facts[term] ?? Number.NaN);
  const [ours, theirs] = [read(left) - read(less), read(right)];
  const isClose = ours === theirs || Math.abs(ours - theirs) <= tolerance;
  return isClose
    ? relation.includes("=")
    : relation.startsWith("<")
      ? ours < theirs
      : relation.startsWith(">") && ours > theirs;
}
