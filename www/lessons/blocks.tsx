// A lesson's prose, predictions and exercises.

import { createContext, type JSX } from "preact";
import { useContext, useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { parseNumber } from "../api/bindings.js";
import { percent, showGap } from "../widgets/format.js";
import type { Facts } from "./facts.js";
import { type Exercise, isMet, type Prediction } from "./lesson.js";

export const FactsContext = createContext<Facts | undefined>(undefined);

/** The HTML comes from `markdown.ts`, which lets no markup of the author's through. */
export function Prose({
  html,
  as: Tag = "div",
}: {
  html: string;
  as?: "div" | "span";
}): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const values = useContext(FactsContext)?.values.value;
  useLayoutEffect(() => {
    for (const span of holder.current?.querySelectorAll<HTMLElement>("[data-fact]") ?? []) {
      const value = values?.[span.dataset.fact ?? ""];
      if (value === undefined) span.textContent = "…";
      else
        span.textContent =
          "percent" in span.dataset ? percent(Number(value.toFixed(4))) : showGap(value, 1, 4);
    }
  });
  return <Tag ref={holder} class="prose" dangerouslySetInnerHTML={{ __html: html }} />;
}

export function Predict({ html, choices, explanation }: Prediction): JSX.Element {
  const [chosen, choose] = useState<number>();
  const [isShown, reveal] = useState(false);
  const name = useId();
  return (
    <div class="task predict">
      <fieldset>
        <legend>Predict</legend>
        <Prose html={html} />
        {choices.map(({ html, isRight }, at) => (
          <label key={html} class={`choice ${isShown && isRight ? "right" : ""}`}>
            <input
              type="radio"
              name={name}
              checked={chosen === at}
              disabled={isShown}
              onChange={() => choose(at)}
            />
            <Prose as="span" html={html} />
          </label>
        ))}
      </fieldset>
      <div class="row">
        <button
          type="button"
          class="button"
          disabled={chosen === undefined}
          aria-expanded={isShown}
          onClick={() => reveal(!isShown)}
        >
          {isShown ? "Hide the answer" : "Show the answer"}
        </button>
        {!isShown && (
          <span class="caption">Choose one, then try it in the lab before you look.</span>
        )}
      </div>
      <div role="status">
        {isShown && (
          <b class="verdict">{choices[chosen ?? -1]?.isRight ? "You were right." : "Not quite."}</b>
        )}
        {isShown && <Prose html={explanation} />}
      </div>
    </div>
  );
}

export function Check({ html, requirements }: Exercise): JSX.Element {
  const facts = useContext(FactsContext);
  const [typed, setTyped] = useState("");
  const [verdict, setVerdict] = useState<"asked" | { isSolved: boolean; html: string }>();
  const isAsking = requirements.some(({ left }) => left === "answer");
  const isSettled = facts?.isSettled.value;
  useLayoutEffect(() => {
    if (verdict !== "asked" || !isSettled) return;
    const answer = parseNumber(typed);
    const unmet = requirements.find(
      (requirement) => !isMet(requirement, { ...facts?.values.peek(), answer }),
    );
    const isBlank = unmet?.left === "answer" && answer === undefined;
    setVerdict({
      isSolved: !unmet,
      html: isBlank ? "Type a number, such as 0.25." : (unmet?.hint ?? ""),
    });
  });
  return (
    <form class="task exercise" onSubmit={(event) => event.preventDefault()}>
      <h2>Exercise</h2>
      <Prose html={html} />
      <div class="row">
        {isAsking && (
          <input
            type="text"
            aria-label="Your answer"
            placeholder="Your answer"
            inputMode="decimal"
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        )}
        <button
          type="submit"
          class="button primary"
          onClick={(event) => {
            event.preventDefault();
            setVerdict("asked");
          }}
        >
          Check
        </button>
      </div>
      <div role="status">
        {verdict === "asked" && "Checking…"}
        {typeof verdict === "object" && (
          <>
            <b class={`verdict ${verdict.isSolved ? "solved" : ""}`}>
              {verdict.isSolved ? "Solved." : "Not yet."}
            </b>{" "}
            <Prose as="span" html={verdict.html} />
          </>
        )}
      </div>
    </form>
  );
}
