// A lesson's Markdown as HTML: formulas become MathML, and nothing in it can run or fetch.

import katex from "katex";
import { Marked, type TokenizerAndRendererExtension } from "marked";

export interface Hooks {
  /** Told of each `{{name}}`. */
  fact(name: string): void;
  /** The data URL of a local image. */
  image(path: string): string;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const asText = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "");

function inline(
  name: string,
  opening: string,
  pattern: RegExp,
  render: (match: string[]) => string,
): TokenizerAndRendererExtension {
  return {
    name,
    level: "inline",
    start: (source) => source.indexOf(opening),
    tokenizer(source) {
      const match = pattern.exec(source);
      return match ? { type: name, raw: match[0], match } : undefined;
    },
    renderer: ({ match }) => render(match),
  };
}

function typeset(formula: string, displayMode: boolean): string {
  const math = katex.renderToString(formula, { output: "mathml", displayMode, strict: "ignore" });
  return displayMode ? `<span class="formula" tabindex="0">${math}</span>` : math;
}

export function markdownWith(hooks: Hooks): Marked {
  return new Marked({
    extensions: [
      inline("display", "$$", /^\$\$([\s\S]+?)\$\$/, ([, formula = ""]) => typeset(formula, true)),
      // As in Pandoc, "$5 or $10" is not a formula.
      inline("formula", "$", /^\$(?![\s$])((?:\\.|[^\\$])+?)(?<!\s)\$(?!\d)/, ([, formula = ""]) =>
        typeset(formula, false),
      ),
      inline("fact", "{{", /^\{\{\s*([\w.-]+)\s*(%?)\s*\}\}/, ([, name = "", percent]) => {
        hooks.fact(name);
        return `<span class="fact" data-fact="${name}"${percent ? " data-percent" : ""}>…</span>`;
      }),
    ],
    renderer: {
      html: ({ text }) => (text.startsWith("<!--") ? "" : asText(text)),
      // After a tag such as <kbd>, marked would pass the text that follows on unescaped.
      text: (token) => ("escaped" in token && token.escaped ? asText(token.text) : false),
      image({ href, text }) {
        if (/^([a-z][\w+.-]+:|\/\/)/i.test(href)) {
          throw new Error(
            `the image ${href} is not a local file; a lesson works offline, so save it beside the lesson`,
          );
        }
        return `<img src="${hooks.image(decodeURIComponent(href))}" alt="${asText(text)}">`;
      },
      link({ href, tokens }) {
        const text = this.parser.parseInline(tokens);
        const protocol = URL.canParse(href) ? new URL(href).protocol : "https:";
        return ["https:", "http:", "mailto:"].includes(protocol)
          ? `<a href="${asText(href)}">${text}</a>`
          : text;
      },
    },
  });
}
