// The form that lists an outcome which was never seen.

import type { JSX } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { fieldOf } from "../../experiment/catalogue.js";
import { type Choice, declareOutcome, isOf } from "../../experiment/draft.js";
import { isListed } from "../../experiment/guarantee.js";
import { Button } from "../../widgets/buttons.js";
import { CostField, Field } from "../../widgets/fields.js";
import { useSense } from "../../widgets/host.js";
import { useSession } from "../frame/context.js";
import { refuseName } from "../model/fields.js";

const MOST_SUGGESTED = 300;

export function Declare({ choice, worstCost }: { choice: Choice; worstCost: number }): JSX.Element {
  const [session, { words }, list] = [useSession(), useSense(), useId()];
  const form = useRef<HTMLDivElement>(null);
  const [typed, type] = useState("");
  const [cost, setCost] = useState(worstCost);
  const [{ draft }, to] = [session.model.value, typed.trim()];
  if (!draft)
    return (
      <div class="form">
        <p>
          This model is too large to edit. Export it as CSV, add a row with a count of 0, and import
          that.
        </p>
      </div>
    );
  const [{ objective }] = session.store.work.value.runs;
  const isCovered = draft.transitions
    .filter(isOf(choice))
    .some((each) => each.to === to && (each.cost ?? 0) >= cost);
  const refusal =
    refuseName(to) ??
    (isCovered ? `That state is listed already, with as bad a ${words.cost}.` : undefined);
  const declare = (): void => {
    // A cost that was refused has its message on screen, and the one before it is not what was meant.
    if (form.current?.querySelector("[aria-invalid]")) return;
    session.editor.edit((old) => declareOutcome(old, choice, to, cost));
    type("");
  };
  return (
    <div class="form" ref={form}>
      <p>
        Say what else “{choice.action}” could do in “{choice.from}”. It is listed with a count of 0.
        A new name makes a state that ends the episode.
      </p>
      <Field caption="Leads to">
        <input
          type="text"
          aria-label="State that it leads to"
          list={list}
          value={typed}
          onInput={(event) => type(event.currentTarget.value)}
        />
        <datalist id={list}>
          {draft.states.slice(0, MOST_SUGGESTED).map((state) => (
            <option key={state} value={state} />
          ))}
        </datalist>
      </Field>
      <Field caption={words.Cost}>
        <CostField
          label={`${words.Cost} of the outcome`}
          value={cost}
          onChange={(next) => setCost(next)}
        />
      </Field>
      {cost > worstCost &&
        !isListed(objective) &&
        fieldOf(objective, "worstCost") === undefined && (
          <p>
            That is the worst {words.cost} yet, so any step of any row will be allowed it too. To
            prevent that, set the worst {words.cost} in the bar, or allow only what is listed.
          </p>
        )}
      <div class="row">
        <Button look="primary" disabled={session.lockOn("model") || refusal} onClick={declare}>
          Declare
        </Button>
        <span class="caption" role="status">
          {to && refusal}
        </span>
      </div>
    </div>
  );
}
