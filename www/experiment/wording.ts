// The core's messages are written for programs. The page says them with the labels of its controls.

import type { Parameter } from "../api/bindings.js";
import { entries } from "./catalogue.js";

/**
 * Matches messages that list valid names. They are not reworded, since the user must type those
 * names.
 */
const ABOUT_SPELLING = /one of |has no option /;
/** A quoted text with the noun before it, or a word that is not part of a path or a file's name. */
const TOKEN = /(\w+ )?"([^"]*)"|(?<![\w./-])[a-z][\w-]*(?![\w-]|\.\w|\[)/g;

const quote = (label: string): string => `“${label}”`;

function parameters(): Parameter[] {
  return [...entries("objectives"), ...entries("algorithms")].flatMap((each) => each.parameters);
}

function labelOf(group: "objectives" | "algorithms", name: string): string | undefined {
  return entries(group).find((each) => each.name === name)?.label;
}

/** What the control for `parameter` calls one of its options. */
export function captionOf(parameter: string, option: string): string | undefined {
  return parameters()
    .map(({ name, domain }) =>
      name === parameter && domain.type === "choice"
        ? domain.captions[domain.options.indexOf(option)]
        : undefined,
    )
    .find(Boolean);
}

/** An algorithm's or a parameter's label. A name that is plain English, such as "radius", stays. */
function wordFor(name: string): string {
  const algorithm = labelOf("algorithms", name);
  if (algorithm) return quote(algorithm);
  const label = parameters().find((each) => each.name === name)?.label ?? "";
  if (/^\p{Script=Greek}$/u.test(label)) return label;
  return label && /[A-Z]/.test(name) ? quote(label) : name;
}

/** `message`, with the page's labels for the names of objectives, algorithms and their settings. */
export function inWords(message: string): string {
  if (ABOUT_SPELLING.test(message)) return message;
  // Elsewhere a quoted text is the user's own, such as a state that is called "mean".
  const namesObjectives = message.includes("cannot work with the kind");
  return message.replace(TOKEN, (token, before = "", quoted?: string) => {
    if (quoted === undefined) return wordFor(token);
    const objective = namesObjectives ? labelOf("objectives", quoted) : undefined;
    const label = objective ?? captionOf(before.trim(), quoted);
    return label ? `${before === "kind " ? "objective " : before}${quote(label)}` : token;
  });
}
