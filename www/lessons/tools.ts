// What the build needs in Node: the loader of the lessons' Markdown, and the page's assembly.

import { compile } from "./compile.js";

export { assemblePage } from "./page.js";

export default function loader(source: string): string {
  const lesson = compile(source, (path) => {
    throw new Error(`${path}: the built-in lessons have no images`);
  });
  return `export default ${JSON.stringify(lesson)};`;
}
