// The manual's pages as HTML, for the Help section of the page. The README's table lists them.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import Slugger from "github-slugger";
import { Marked, Renderer } from "marked";
import { root } from "./shell.js";

const read = (/** @type {string[]} */ ...path) => readFileSync(join(root, ...path), "utf8");

/**
 * @param {string} name
 * @returns {string}
 */
function toHtml(name) {
  const slugger = new Slugger();
  const markdown = new Marked({
    renderer: {
      heading({ tokens, depth, text }) {
        const id = `help-${slugger.slug(text)}`;
        return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>`;
      },
      // The page cannot reach the source files, so links to those become plain text.
      link({ href, tokens }) {
        const text = this.parser.parseInline(tokens);
        if (href.startsWith("https:")) return `<a href="${href}">${text}</a>`;
        const [isManual, page = name, heading] = /^(?:([\w-]+)\.md)?(?:#(.+))?$/.exec(href) ?? [];
        return isManual
          ? `<a href="#help=${page}${heading ? `/${heading}` : ""}">${text}</a>`
          : text;
      },
      image: () => "",
      table(token) {
        const table = Renderer.prototype.table.call(this, token);
        return `<div class="scroller" tabindex="0">${table}</div>`;
      },
    },
  });
  return markdown.parse(read("docs", `${name}.md`), { async: false });
}

/** @returns {{ name: string, title: string, html: string }[]} */
export function manual() {
  const rows = read("README.md").matchAll(/^\| \[(.+?)\]\(docs\/([\w-]+)\.md\)/gm);
  return [...rows].map(([, title = "", name = ""]) => ({ name, title, html: toHtml(name) }));
}
