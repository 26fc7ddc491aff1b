// From a lesson's Markdown file to its parts. It runs at build time and in `riskgrad lesson`.

import type { Marked, Tokens } from "marked";
import { MEASURED } from "../engine/measured.js";
import {
  type Exercise,
  type Lesson,
  type Part,
  type Prediction,
  type Requirement,
  SET,
  splitFact,
  type Term,
} from "./lesson.js";
import { type Hooks, markdownWith } from "./markdown.js";

const TERM = String.raw`(-?[\d.]+(?:e-?\d+)?|[a-zA-Z][\w.-]*)`;
const TOLERANCE = String.raw`(?:\s*(?:±|\+-|\+/-)\s*([\d.]+(?:e-?\d+)?))?`;
const REQUIREMENT = new RegExp(
  String.raw`^${TERM}(?:\s+-\s+${TERM})?\s*(<=|>=|<|>|=)\s*${TERM}${TOLERANCE}$`,
);
const QUANTITIES: readonly string[] = [...MEASURED, ...SET];

const toHtml = (markdown: Marked, text: string): string => markdown.parse(text, { async: false });

function readPrediction(markdown: Marked, text: string): Prediction {
  const tokens = markdown.lexer(text);
  const at = tokens.findIndex((token) => token.type === "list" && token.items[0]?.task);
  const items = (tokens[at] as Tokens.List | undefined)?.items ?? [];
  if (!items.some(({ checked }) => checked)) {
    throw new Error('a prediction needs choices such as "- [ ] wrong" and "- [x] right"');
  }
  return {
    type: "predict",
    html: markdown.parser(tokens.slice(0, at)),
    choices: items.map(({ text, checked }) => ({
      html: markdown.parseInline(text, { async: false }),
      isRight: checked === true,
    })),
    explanation: markdown.parser(tokens.slice(at + 1)),
  };
}

function readExercise(markdown: Marked, text: string, fact: Hooks["fact"]): Exercise {
  const term = (word: string): Term => {
    if (Number.isFinite(Number(word))) return Number(word);
    if (word !== "answer") fact(word);
    return word;
  };
  const requirements: Requirement[] = [];
  const prose = text.replace(
    /^(require|answer):([^|\n]*)\|?(.*)$/gm,
    (_, kind: string, rule: string, hint: string) => {
      const match = REQUIREMENT.exec(`${kind === "answer" ? "answer = " : ""}${rule.trim()}`);
      if (!match)
        throw new Error(
          `cannot read "${kind}:${rule.trimEnd()}"; write, say, "require: gap < 0.01" or "answer: bound ± 0.01"`,
        );
      const [, left = "", less = "0", relation, right = "", tolerance = "1e-9"] = match;
      requirements.push({
        left: term(left),
        less: term(less),
        relation: relation as Requirement["relation"],
        right: term(right),
        tolerance: Number(tolerance),
        hint: markdown.parseInline(hint.trim(), { async: false }),
      });
      return "";
    },
  );
  if (requirements.length === 0)
    throw new Error('an exercise needs a "require:" or an "answer:" line');
  return { type: "exercise", html: toHtml(markdown, prose), requirements };
}

function readLab(text: string): Pick<Part, "preset" | "cases"> {
  const { cases = {}, ...preset } = JSON.parse(text);
  return { preset, cases };
}

function checkFact(part: Part, fact: string): void {
  const [name, quantity] = splitFact(fact);
  if (!part.preset) throw new Error(`"${fact}" needs an experiment, and the lesson has none`);
  if (!QUANTITIES.includes(quantity))
    throw new Error(`there is no quantity "${quantity}"; choose from ${QUANTITIES.join(", ")}`);
  if (name && !Object.hasOwn(part.cases, name))
    throw new Error(`the experiment above has no case "${name}"`);
}

/** `check` may throw for a part whose experiment cannot run. Errors give their line. */
export function compile(
  source: string,
  image: Hooks["image"],
  check?: (part: Part) => void,
): Lesson {
  let part: Part = { cases: {}, facts: [], blocks: [] };
  const lesson: Lesson = { title: "", summary: "", parts: [part] };
  let line = 1;
  const uses: [Part, string, number][] = [];
  const fact = (name: string): void => void uses.push([part, name, line]);
  const markdown = markdownWith({ fact, image });
  const text = source.replace(/\r\n?/g, "\n");
  let offset = 0;
  try {
    for (const token of markdown.lexer(text)) {
      offset = Math.max(offset, text.indexOf(token.raw, offset));
      line = text.slice(0, offset).split("\n").length;
      const fence = token.type === "code" ? token.lang : undefined;
      if (token.type === "heading" && token.depth === 1 && !lesson.title) lesson.title = token.text;
      else if (fence === "predict")
        part.blocks.push(readPrediction(markdown, (token as Tokens.Code).text));
      else if (fence === "exercise")
        part.blocks.push(readExercise(markdown, (token as Tokens.Code).text, fact));
      else if (fence === "experiment") {
        if (part.preset) lesson.parts.push({ cases: {}, facts: [], blocks: [] });
        part = Object.assign(lesson.parts.at(-1) as Part, readLab((token as Tokens.Code).text));
        part.blocks.push({ type: "lab" });
        check?.(part);
      } else {
        const [html, last] = [markdown.parser([token]), part.blocks.at(-1)];
        if (token.type === "paragraph") lesson.summary ||= html;
        if (last?.type === "text") last.html += html;
        else if (html) part.blocks.push({ type: "text", html });
      }
    }
    for (const [owner, name, at] of uses) {
      line = at;
      checkFact(owner, name);
      if (!owner.facts.includes(name)) owner.facts.push(name);
    }
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\nPlease report");
    throw new Error(`line ${line}: ${reason}`, { cause });
  }
  if (!lesson.title) throw new Error('a lesson starts with its title, as in "# Nested risk"');
  return lesson;
}
