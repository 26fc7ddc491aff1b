// Finds the labs that a text asks for, by links or by <riskgrad-lab> elements.

import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { findLinks, type Link } from "../experiment/link.js";

/** A page that shows a snippet has its angle brackets escaped. */
const ELEMENT = /<riskgrad-lab\s((?:"[^"]*"|'[^']*'|[^"'>])*)>|&lt;riskgrad-lab\s(.*?)&gt;/gis;
const ATTRIBUTE = /([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))?/g;

function elementsIn(text: string): Link[] {
  return Array.from(text.matchAll(ELEMENT), (match) => {
    const [whole, written, escaped = ""] = match;
    const attributes = Array.from(
      (written ?? decodeHTML(escaped)).matchAll(ATTRIBUTE),
      ([, name = "", ...values]) => [name.toLowerCase(), decodeHTMLAttribute(values.join(""))],
    );
    const [fields, start] = [new URLSearchParams(attributes), match.index];
    return { fields, start, end: start + whole.length };
  });
}

/** In the order of the text. */
export function labsIn(text: string): Link[] {
  const elements = elementsIn(text);
  const links = findLinks(text).filter(
    (link) => !elements.some(({ start, end }) => link.start >= start && link.start < end),
  );
  return [...elements, ...links].sort((a, b) => a.start - b.start);
}
