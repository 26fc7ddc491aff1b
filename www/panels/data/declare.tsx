// The form that lists an outcome which was never seen.

import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { isDraft } from "../../experiment/document.js";
import { type Choice, declareOutcome, isOf } from "../../experiment/draft.js";
import { Button } from "../../widgets/buttons.js";
import { CostField, Field } from "../../widgets/fields.js";
import { useSense } from "../../widgets/host.js";
import { useSession } from "../frame/context.js";
import { refuseName } from "../model/fields.js";

const MOST_SUGGESTED = 300;

export function Declare({ choice, worstCost }: { choice: Choice; worstCost: number }): JSX.Element {
  const [session, { words }, list] = [useSession(), useSense(), useId()];
  const [typed, type] = useState("");
  const [cost, setCost] = useState(worstCost);
  const [draft, to] = [session.model.value, typed.trim()];
  if (!isDraft(draft))
    return (
      <div class="form">
        <p>
          This model is too large to edit. Export it as CSV, add a row with a count of 0, and import
          that.
        </p>
      </div>
    );
  const listed = new Set(draft.transitions.filter(isOf(choice)).map((each) => each.to));
  const refusal =
    refuseName(to) ?? (listed.has(to) ? "That outcome is listed already." : undefined);
  const declare = (): void => {
    session.editModel((old) => declareOutcome(old, choice, to, cost));
    type("");
  };
  return (
    <div class="form">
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
          {draft.states
            .slice(0, MOST_SUGGESTED)
            .map((state) => !listed.has(state) && <option key={state} value={state} />)}
        </datalist>
      </Field>
      <Field caption={words.Cost}>
        <CostField
          label={`${words.Cost} of the outcome`}
          value={cost}
          onChange={(next) => setCost(next)}
        />
      </Field>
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
