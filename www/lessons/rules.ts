// The `require:` and `answer:` lines of an exercise: how they are written, and when they hold.

import { type Values, WORDS } from "../engine/measured.js";
import { type Comparison, type Requirement, ROUNDING, splitFact, type Term } from "./lesson.js";

const TERM = String.raw`(-?[\d.]+(?:e-?\d+)?|[a-zA-Z][\w.-]*)`;
const TOLERANCE = String.raw`(?:\s*(?:±|\+-|\+/-)\s*([\d.]+(?:e-?\d+)?))?`;
const COMPARISON = new RegExp(
  String.raw`^${TERM}(?:\s+-\s+${TERM})?\s*(<=|>=|<|>|=)\s*${TERM}${TOLERANCE}$`,
);
const SELECTION = /^([\w.-]+)\s*(!?=)\s*(.+)$/;

const isWord = (fact: string): boolean => WORDS.some((name) => name === splitFact(fact)[1]);

function readTerm(text: string): Term {
  if (isWord(text))
    throw new Error(`"${text}" is a name and not a number, so compare it by = or != with a name`);
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

export function readRule(kind: string, rule: string, hint: string): Requirement {
  const text = kind === "answer" ? `answer = ${rule}` : rule;
  const [, name = "", equality, words = ""] = SELECTION.exec(text) ?? [];
  if (isWord(name))
    return { left: name, relation: equality as "=" | "!=", words: words.split(/\s+or\s+/), hint };
  const [, left, less = "0", relation, right = "", tolerance = ROUNDING] =
    COMPARISON.exec(text) ?? [];
  if (!left || Number.isNaN(Number(tolerance)))
    throw new Error(
      `cannot read "${kind}: ${rule}"; write, say, "require: gap < 0.01", "require: objective = cvar" or "answer: bound ± 0.01"`,
    );
  return {
    left: readTerm(left),
    less: readTerm(less),
    relation: relation as Comparison["relation"],
    right: readTerm(right),
    tolerance: Number(tolerance),
    hint,
  };
}

/** The rule as its author might have written it. */
export function writeRule(rule: Requirement): string {
  if ("words" in rule) return `${rule.left} ${rule.relation} ${rule.words.join(" or ")}`;
  const { left, less, relation, right, tolerance } = rule;
  const slack = tolerance === ROUNDING ? "" : ` ± ${tolerance}`;
  return `${left}${less === 0 ? "" : ` - ${less}`} ${relation} ${right}${slack}`;
}

/** Whether a rule compares one of these numbers. */
export function mentions(rule: Requirement, names: Term[]): boolean {
  return (
    !("words" in rule) && [rule.left, rule.less, rule.right].some((term) => names.includes(term))
  );
}

export function asksForAnswer(rule: Requirement): boolean {
  return mentions(rule, ["answer"]);
}

/** A rule about a quantity that the lab does not have never holds. */
export function isMet(rule: Requirement, values: Values): boolean {
  if ("words" in rule) {
    const word = values[rule.left];
    return typeof word === "string" && rule.words.includes(word) === (rule.relation === "=");
  }
  const { left, less, relation, right, tolerance } = rule;
  const read = (term: Term): number => Number(typeof term === "number" ? term : values[term]);
  const [ours, theirs] = [read(left) - read(less), read(right)];
  const excess = ours === theirs ? 0 : relation.startsWith(">") ? theirs - ours : ours - theirs;
  if (relation === "=") return Math.abs(excess) <= tolerance;
  if (relation.includes("=")) return excess <= tolerance;
  // A tolerance that the author gave loosens a strict inequality. Without one, the inequality must
  // hold by more than rounding error.
  if (tolerance !== ROUNDING) return excess < tolerance;
  return excess < -Math.min(ROUNDING, 1e-6 * Math.abs(theirs) || ROUNDING);
}
