// From a lesson's Markdown file to its parts. It runs at build time and in `riskgrad lesson`.

import Slugger from "github-slugger";
import type { Marked, Tokens } from "marked";
import { MEASURED } from "../engine/measured.js";
import { MOST_TASKS } from "../experiment/answers.js";
import {
  type Exercise,
  exercisesOf,
  type Lesson,
  type Part,
  type Prediction,
  predictionsOf,
  type Requirement,
  splitFact,
} from "./lesson.js";
import { type Hooks, markdownWith, plainText } from "./markdown.js";
import { readRule } from "./rules.js";

/** One mention of a quantity: quoted in the text, or in a rule, which may compare it with words. */
export interface Use {
  fact: string;
  isQuoted?: boolean;
  words?: string[];
}

/** The checks that need the core. Each throws if the lesson would not work. */
export interface Checks {
  lab(part: Part): void;
  use(part: Part, use: Use, line: number): void;
}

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

function readExercise(
  markdown: Marked,
  text: string,
  id: string,
  mention: (use: Use) => void,
): Exercise {
  const requirements: Requirement[] = [];
  const prose = text.replace(
    /^(require|answer):([^|\n]*)\|?(.*)$/gm,
    (_, kind: string, rule: string, hint: string) => {
      const read = readRule(kind, rule.trim(), markdown.parseInline(hint.trim(), { async: false }));
      requirements.push(read);
      if ("words" in read) mention({ fact: read.left, words: read.words });
      else {
        for (const term of [read.left, read.less, read.right])
          if (typeof term === "string" && term !== "answer") mention({ fact: term });
      }
      return "";
    },
  );
  if (requirements.length === 0)
    throw new Error('an exercise needs a "require:" or an "answer:" line');
  return { type: "exercise", id, html: toHtml(markdown, prose), requirements };
}

function readLab(text: string): Pick<Part, "preset" | "cases"> {
  const { cases = {}, ...preset } = JSON.parse(text);
  return { preset, cases };
}

function checkFact(part: Part, fact: string): void {
  const [name, quantity] = splitFact(fact);
  if (!part.preset) throw new Error(`"${fact}" needs an experiment, and the lesson has none`);
  if (!MEASURED.some((known) => known === quantity))
    throw new Error(`there is no quantity "${quantity}"; choose from ${MEASURED.join(", ")}`);
  if (name && !Object.hasOwn(part.cases, name))
    throw new Error(`the experiment above has no case "${name}"`);
}

/** Errors give their line. */
export function compile(source: string, image: Hooks["image"], checks?: Checks): Lesson {
  let part: Part = { cases: {}, facts: [], blocks: [] };
  const lesson: Lesson = { title: "", heading: "", summary: "", parts: [part] };
  let line = 1;
  const uses: [Part, Use, number][] = [];
  const mention = (use: Use): void => void uses.push([part, use, line]);
  const slugger = new Slugger();
  const id = (text: string): string => slugger.slug(text);
  const markdown = markdownWith({ fact: (fact) => mention({ fact, isQuoted: true }), image, id });
  const text = source.replace(/\r\n?/g, "\n");
  let offset = 0;
  try {
    for (const token of markdown.lexer(text)) {
      offset = Math.max(offset, text.indexOf(token.raw, offset));
      line = text.slice(0, offset).split("\n").length;
      const fence = token.type === "code" ? token.lang : undefined;
      const body = (token as Tokens.Code).text;
      if (token.type === "heading" && token.depth === 1 && !lesson.title) {
        lesson.heading = markdown.parseInline(token.text, { async: false });
        lesson.title = plainText(lesson.heading);
        if (uses.at(-1)?.[2] === line)
          throw new Error("the title names the lesson, so it cannot hold a {{…}} that changes");
      } else if (fence === "predict") part.blocks.push(readPrediction(markdown, body));
      else if (fence === "exercise") {
        const number = lesson.parts.flatMap(exercisesOf).length + 1;
        const name = number === 1 ? "exercise" : `exercise-${number}`;
        part.blocks.push(readExercise(markdown, body, id(name), mention));
      } else if (fence === "experiment") {
        if (part.preset) lesson.parts.push({ cases: {}, facts: [], blocks: [] });
        part = Object.assign(lesson.parts.at(-1) as Part, readLab(body));
        part.blocks.push({ type: "lab" });
        checks?.lab(part);
      } else {
        const [html, last] = [markdown.parser([token]), part.blocks.at(-1)];
        if (token.type === "paragraph") lesson.summary ||= html;
        if (last?.type === "text") last.html += html;
        else if (html) part.blocks.push({ type: "text", html });
      }
      if (Math.max(exercisesOf(part).length, predictionsOf(part).length) > MOST_TASKS)
        throw new Error(`a lab can have ${MOST_TASKS} exercises and as many predictions`);
    }
    for (const [owner, use, at] of uses) {
      line = at;
      checkFact(owner, use.fact);
      checks?.use(owner, use, line);
      if (!owner.facts.includes(use.fact)) owner.facts.push(use.fact);
    }
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\nPlease report");
    throw new Error(`line ${line}: ${reason}`, { cause });
  }
  if (!lesson.title) throw new Error('a lesson starts with its title, as in "# Nested risk"');
  return lesson;
}
