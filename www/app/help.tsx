// The manual and the glossary, inside the page so that they work offline.

import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import manual from "../../pkg/manual.json?built";
import { Prose } from "../lessons/blocks.js";
import { GLOSSARY } from "../widgets/glossary.js";
import { route, scrollToTop } from "./route.js";

const TERMS = { name: "terms", title: "Terms" };

function Terms(): JSX.Element {
  return (
    <div class="prose">
      <h1>{TERMS.title}</h1>
      <dl>
        {Object.values(GLOSSARY).map(({ title, text, lesson }) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>
              {text} <a href={`#lesson=${lesson}`}>Take the lesson.</a>
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

/** The address names a page and perhaps a heading, as in `#help=formats/csv`. */
export function Help(): JSX.Element {
  const [asked, heading] = (route.value.get("help") ?? "").split("/");
  const listed = manual.toSpliced(1, 0, { ...TERMS, html: "" });
  const page = listed.find(({ name }) => name === asked) ?? (listed[0] as (typeof listed)[0]);
  useLayoutEffect(() => {
    scrollToTop();
    document.getElementById(`help-${heading}`)?.scrollIntoView();
  }, [page.name, heading]);
  return (
    <div class="manual">
      <nav aria-label="Manual">
        {listed.map(({ name, title }) => (
          <a key={name} href={`#help=${name}`} aria-current={name === page.name && "page"}>
            {title}
          </a>
        ))}
      </nav>
      <article key={page.name}>{page.html ? <Prose html={page.html} /> : <Terms />}</article>
    </div>
  );
}
