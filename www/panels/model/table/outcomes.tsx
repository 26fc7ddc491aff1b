// The model as a row for each outcome.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Transition } from "../../../api/bindings.js";
import type { Draft } from "../../../experiment/document.js";
import { deleteOutcome, editOutcome, withOutcomes } from "../../../experiment/draft.js";
import type { Sense } from "../../../experiment/sense.js";
import type { Checked } from "../../../experiment/store.js";
import { Button } from "../../../widgets/buttons.js";
import { CostField, NumberField } from "../../../widgets/fields.js";
import { show } from "../../../widgets/format.js";
import { useSense } from "../../../widgets/host.js";
import { LongTable, type Reveal } from "../../../widgets/rows.js";
import { TextField } from "../../../widgets/text-field.js";
import { useSession, useTask } from "../../frame/context.js";
import { refuseName, ShareField } from "../fields.js";
import { useReading } from "../reading.js";
import { paste } from "./paste.js";

const columnsOf = ({ words }: Sense): string[] => [
  "From",
  "Action",
  "To",
  "Probability",
  words.Cost,
  "Policy",
];

export function OutcomeTable({
  draft,
  sought,
  switcher,
}: {
  draft: Draft;
  sought: Reveal | undefined;
  switcher: JSX.Element;
}): JSX.Element {
  const session = useSession();
  const sense = useSense();
  const columns = columnsOf(sense);
  const reading = useReading();
  const [added, setAdded] = useState<Reveal & { after: Reveal | undefined }>();
  const { transitions } = draft;
  const disabled = session.lockOn("model");

  const add = (): void => {
    const [state = "s1"] = draft.states;
    const { from, action } = transitions.at(-1) ?? { from: state, action: "a1" };
    session.editModel((old) =>
      withOutcomes(old, [
        ...old.transitions,
        { from, action, to: from, probability: transitions.length > 0 ? 0 : 1, cost: 0 },
      ]),
    );
    setAdded({ index: transitions.length, focus: true, after: sought });
  };
  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (disabled || !/[\t\n]/.test(text.trim())) return;
    event.preventDefault();
    const cell = (event.target as HTMLElement).closest("td");
    try {
      session.editModel((old) =>
        paste(
          old,
          text,
          Number(cell?.parentElement?.dataset.row ?? transitions.length),
          cell?.cellIndex ?? 0,
          sense,
        ),
      );
      session.dismiss("paste");
    } catch (error) {
      session.tell({
        topic: "paste",
        text: `Nothing was pasted: ${(error as Error).message}`,
        isError: true,
      });
    }
  };
  const row = (at: number): JSX.Element => {
    const outcome = transitions[at] as Transition;
    const edit = (change: Partial<Transition>): undefined =>
      void session.editModel((old) => editOutcome(old, at, change));
    return (
      <>
        {(["from", "action", "to"] as const).map((field, column) => (
          <td key={field}>
            <TextField
              label={`${columns[column]}, row ${at + 1}`}
              value={outcome[field]}
              disabled={disabled}
              onCommit={(name) => refuseName(name.trim()) ?? edit({ [field]: name.trim() })}
            />
          </td>
        ))}
        <td>
          <NumberField
            label={`Probability, row ${at + 1}`}
            value={outcome.probability}
            disabled={disabled}
            faulty={reading.isFaulty(outcome.from, outcome.action)}
            onChange={(probability) => edit({ probability })}
          />
        </td>
        <td>
          <CostField
            label={`${sense.words.Cost}, row ${at + 1}`}
            value={outcome.cost ?? 0}
            disabled={disabled}
            onChange={(cost) => edit({ cost })}
          />
        </td>
        <td>
          <ShareField
            label={`Policy, row ${at + 1}`}
            choice={outcome}
            share={reading.share(outcome)}
          />
        </td>
        <td class="tool">
          <Button
            look="quiet"
            icon="close"
            label={`Delete row ${at + 1}`}
            disabled={disabled}
            onClick={() => session.editModel((old) => deleteOutcome(old, at))}
          />
        </td>
      </>
    );
  };
  return (
    <div class="table-view" onPaste={onPaste}>
      <LongTable
        label="Outcomes"
        columns={[...columns, "Delete"]}
        count={transitions.length}
        row={row}
        reveal={added?.after === sought ? (added ?? sought) : sought}
      />
      <div class="row">
        {switcher}
        <Button icon="plus" disabled={disabled} onClick={add}>
          Outcome
        </Button>
        <span class="caption">New names make new states. Cells paste from a spreadsheet.</span>
      </div>
    </div>
  );
}

/** A model too large to edit stays in the worker, which is asked for the rows in view. */
export function ReadOnlyOutcomes({
  model,
  switcher,
}: {
  model: Checked;
  switcher: JSX.Element;
}): JSX.Element {
  const sense = useSense();
  const columns = columnsOf(sense);
  const reading = useReading();
  const [rows, setRows] = useState({ first: 0, count: 0 });
  const { input, output } =
    useTask({ model, ...rows }, (solver, { first, count }) =>
      solver.run("transitions", { first, count }),
    ).answer.value ?? {};
  const row = (at: number): JSX.Element[] => {
    const each = output?.[at - (input?.first ?? 0)];
    const cells = each && [
      each.from,
      each.action,
      each.to,
      show(each.probability),
      sense.show(each.cost ?? 0),
      show(reading.share(each), 3),
    ];
    return columns.map((column, index) => <td key={column}>{cells?.[index] ?? "…"}</td>);
  };
  return (
    <div class="table-view">
      <LongTable
        label="Outcomes"
        columns={columns}
        count={model.outcomeCount}
        row={row}
        onWindow={(first, count) => setRows({ first, count })}
      />
      <div class="row">{switcher}</div>
    </div>
  );
}
