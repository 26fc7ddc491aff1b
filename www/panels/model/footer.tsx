// Under every view of the model: its faults, its criterion and its start.

import type { JSX } from "preact";
import type { Fault } from "../../api/bindings.js";
import type { Draft } from "../../experiment/document.js";
import { normalise, own, startIn } from "../../experiment/draft.js";
import { cellOf, moveStart, withGrid } from "../../experiment/grid.js";
import type { LabModel } from "../../experiment/model.js";
import { Button } from "../../widgets/buttons.js";
import { Field, NameField } from "../../widgets/fields.js";
import { count } from "../../widgets/format.js";
import { TextField } from "../../widgets/text-field.js";
import { useSession } from "../frame/context.js";
import { CriterionFields, lockOnBasics } from "./basics.js";

const EVERYWHERE = "(all states evenly)";
const AS_IN_FILE = "(as in the file)";
const MIXED = "(several states)";
const LOGGED = "(as logged)";
const MOST_FAULTS = 3;

/** A fault in one of the `marked` fields of the formulas is shown there, and is not listed again. */
export function Faults(props: {
  onSeek(fault: Fault): void;
  marked: string[];
}): JSX.Element | null {
  const { onSeek, marked } = props;
  const session = useSession();
  const faults = session.store.faults.value.filter(
    ({ place }) => !place || !marked.includes(place.field),
  );
  if (faults.length === 0) return null;
  return (
    <div class="faults" role="alert">
      <ul>
        {faults.slice(0, MOST_FAULTS).map((fault) => (
          <li key={fault.message}>
            {fault.state === undefined && !fault.place ? (
              fault.message
            ) : (
              <button type="button" title="Show it" onClick={() => onSeek(fault)}>
                {fault.message}
              </button>
            )}
          </li>
        ))}
        {faults.length > MOST_FAULTS && <li>And more.</li>}
      </ul>
      {faults.some(({ normalisable }) => normalisable) && (
        <Button onClick={() => session.editor.edit((old) => normalise(old, faults))}>
          Normalise
        </Button>
      )}
    </div>
  );
}

function describeStart({ start, startCounts, states }: Draft): string {
  // Choosing the one state in which all episodes began makes that start known.
  if (startCounts) return LOGGED;
  const shares = Object.entries(start).filter(([, share]) => share > 0);
  if (shares.length === 1) return shares[0]?.[0] as string;
  return shares.length === states.length && shares.every(([, share]) => share === shares[0]?.[1])
    ? EVERYWHERE
    : MIXED;
}

function isOverAtOnce({ start, transitions }: Draft): boolean {
  return !transitions.some(({ from }) => own(start, from));
}

export function ModelFooter({
  model,
  editing,
}: {
  model: LabModel;
  editing: boolean;
}): JSX.Element {
  const session = useSession();
  const { draft, file } = model;
  const disabled = lockOnBasics(session);
  const unset = file?.hasStart ? AS_IN_FILE : EVERYWHERE;
  const start = file ? String(file.source.options.start ?? unset) : draft && describeStart(draft);
  const setStart = (name: string): void => {
    const state = name === unset ? undefined : name;
    if (name === MIXED || name === LOGGED) return;
    session.editor.editFile({}, { start: state });
    session.editor.edit((old) => {
      const grid = old.layout?.grid;
      return grid && state !== undefined
        ? withGrid(old, moveStart(grid, cellOf(grid, state)))
        : startIn(old, state);
    });
  };

  return (
    <footer class="row">
      <CriterionFields />
      {start !== undefined && (
        <Field caption="Start" help="The table of states takes any distribution.">
          <NameField
            label="Start"
            value={start}
            disabled={disabled}
            names={[
              unset,
              ...(start === MIXED ||
              start === LOGGED ||
              (file && ![unset, ...file.outline.states].includes(start))
                ? [start]
                : []),
              ...session.layout.value.states,
            ]}
            onChange={setStart}
          />
        </Field>
      )}
      {editing && !file && (
        <Field caption="Name">
          <TextField
            label="Name of the model"
            value={model.name ?? ""}
            onCommit={(name) => void session.editor.rename(name)}
          />
        </Field>
      )}
      {draft && draft.transitions.length > 0 && isOverAtOnce(draft) && (
        <p class="caption">The start has no actions, so every episode ends at once.</p>
      )}
      {file && (
        <p class="caption">
          With {count(file.outline.outcomeCount, "outcome")} this model is read-only, and stays out
          of links. To share it, export its file.
        </p>
      )}
    </footer>
  );
}
