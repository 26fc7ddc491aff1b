// Someone's own gradient beside the exact one.

import { sort } from "d3-array";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { GradientCheck } from "../../api/bindings.js";
import type { Checked } from "../../experiment/store.js";
import { Segments, Tint } from "../../widgets/buttons.js";
import { count, percent, shorten, show } from "../../widgets/format.js";
import { ShortTable } from "../../widgets/rows.js";
import { useSession, useWork } from "../frame/context.js";
import { Panel } from "../frame/panel.js";
import { parseTable } from "./parse.js";

const MOST_ROWS = 6;

function possibleCauses({ error, cosine, kink }: GradientCheck): string {
  return [
    `Its cosine with the exact one is ${show(cosine, 3)}.`,
    error < 0.02 && "If you pasted rounded numbers, paste more digits.",
    "If yours is sampled, the difference should shrink with more episodes.",
    kink && `There is a kink in "${kink}", so another one-sided gradient may be right too.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Verdict({ model, found }: { model: Checked; found: GradientCheck }): JSX.Element {
  const entries = model.uniform.flatMap((row, state) =>
    row.flatMap((even, action) =>
      even
        ? [
            {
              state,
              action,
              exact: found.exact[state]?.[action] ?? 0,
              given: found.given[state]?.[action] ?? 0,
            },
          ]
        : [],
    ),
  );
  const worst = sort(entries, ({ exact, given }) => -Math.abs(given - exact)).slice(0, MOST_ROWS);
  return (
    <>
      <p role="status">
        {found.agrees ? (
          <Tint colour="optimum">Your gradient agrees.</Tint>
        ) : (
          <Tint colour="adversary">Your gradient differs by {percent(found.error)}.</Tint>
        )}{" "}
        {!found.agrees && (found.diagnosis ?? possibleCauses(found))}
      </p>
      <ShortTable
        columns={["State", "Action", "Yours", "Exact", "Difference"]}
        rows={worst.map(({ state, action, exact, given }) => [
          model.states[state],
          model.actions[action],
          show(given),
          show(exact),
          show(given - exact, 2),
        ])}
      />
    </>
  );
}

export function CheckerPanel(): JSX.Element {
  const position = useSession().results.position.value;
  const [texts, setTexts] = useState({ policy: "", gradient: "" });
  const [softmax, setSoftmax] = useState(true);
  const task = useWork(
    position && texts.gradient.trim() ? { ...position, texts, softmax } : undefined,
    (solver, { model, objective, policy, texts, softmax }) =>
      solver.run("check", {
        objective,
        softmax,
        policy: texts.policy.trim() ? parseTable("policy", texts.policy, model) : policy,
        gradient: parseTable("gradient", texts.gradient, model),
      }),
  );
  if (!position) return <Panel />;
  const { states, actions } = position.model;
  const area = (field: keyof typeof texts, label: string, placeholder: string): JSX.Element => (
    <label>
      <span class="caption">{label}</span>
      <textarea
        rows={4}
        spellcheck={false}
        placeholder={placeholder}
        value={texts[field]}
        onInput={(event) => setTexts({ ...texts, [field]: event.currentTarget.value })}
      />
    </label>
  );
  const answer = task.answer.value;
  return (
    <Panel
      tools={
        <Segments
          label="The gradient is in"
          value={softmax}
          options={[
            [true, "Logits"],
            [false, "Probabilities"],
          ]}
          onChange={setSoftmax}
        />
      }
    >
      <div class="pair">
        {area("policy", "Your policy", "Leave empty for the lab's current policy.")}
        {area("gradient", "Your gradient", "[[0.1, -0.1], …] as JSON, NumPy or CSV")}
      </div>
      <p class="caption">
        {count(states.length, "row")} ({shorten(states.slice(0, 30).join(", "), 60)}) of{" "}
        {count(actions.length, "column")} ({shorten(actions.slice(0, 30).join(", "), 60)}).
        {!softmax &&
          " A constant in a row means nothing, so rows are compared about their mean under the policy."}
      </p>
      {task.error.value && (
        <p class="error" role="alert">
          {task.error.value}
        </p>
      )}
      {answer && <Verdict model={answer.input.model} found={answer.output} />}
    </Panel>
  );
}
