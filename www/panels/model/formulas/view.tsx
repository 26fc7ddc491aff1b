// The model as formulas: next state = f(state, action, noise).

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { FormulaDraft } from "../../../experiment/document.js";
import { own } from "../../../experiment/draft.js";
import { LONE_FORMULAS, rolesOf } from "../../../experiment/formulas.js";
import { obstacleToTable, turnIntoTable } from "../../../experiment/tabulate.js";
import { Button } from "../../../widgets/buttons.js";
import { count } from "../../../widgets/format.js";
import { useSense } from "../../../widgets/host.js";
import { useSession, useSteady } from "../../frame/context.js";
import { ParameterRow } from "./parameters.js";
import { Reference } from "./reference.js";
import { type Form, FormContext, Formula, Row } from "./rows.js";
import { ActionRows, Additions, NextRow, NoiseRow, StateRow } from "./variables.js";

/** Each optional formula's caption, and what stands in its field while it is empty. */
const LONE = {
  cost: ["Cost", "none"],
  finalCost: ["Final cost", "none at the horizon"],
  end: ["End if", "never"],
  endCost: ["End cost", "none when the episode ends"],
} as const;

export function TableButton(): JSX.Element {
  const session = useSession();
  return (
    <Button
      title="Replaces the formulas with their outcomes, to edit one by one. Undo brings them back."
      disabled={obstacleToTable(session)}
      onClick={() => turnIntoTable(session)}
    >
      Turn into a table
    </Button>
  );
}

/** Apart from the form, so that a new expansion does not render every row again. */
function Remarks({ system, horizon }: Pick<FormulaDraft, "system" | "horizon">): JSX.Element {
  const listed = useSession().results.problem.value?.model;
  const { isReward } = useSense();
  return (
    <span class="caption">
      {listed &&
        `${count(listed.states.length, "state")}, ${count(listed.outcomeCount, "outcome")}. `}
      {isReward && "In formulas, a reward is a negative cost. "}
      {system.finalCost && horizon === undefined && "The final cost needs a horizon."}
    </span>
  );
}

export function FormulasView({
  model: { system, horizon },
  editing,
}: {
  model: FormulaDraft;
  editing: boolean;
}): JSX.Element {
  const session = useSession();
  const [isHelping, help] = useState(false);
  const faults = session.store.faults.value;
  const form: Form = {
    roles: useSteady(rolesOf(system), (old, next) => String([...old]) === String([...next])),
    faults,
    isBehind: faults.length > 0 && session.store.expansion.isStale.value,
    editing,
    disabled: session.lockOn("model"),
    edit: (change, gesture) => session.editor.editSystem(change, gesture),
  };
  const variables = Object.keys({ ...system.start, ...system.next });
  // A row stays while it is emptied and typed again.
  const shown = useMemo(() => new Set<string>(["cost"]), [session.store.opened.value, editing]);
  for (const key of LONE_FORMULAS) if (editing || system[key] !== undefined) shown.add(key);
  // Rows are keyed by their place, so that a field keeps the focus when its name changes.
  return (
    <FormContext.Provider value={form}>
      <div class={editing ? "formulas editing" : "formulas"}>
        {Object.entries(system.parameters ?? {}).map(([name, parameter], at) => (
          <ParameterRow key={at} {...{ name, parameter, at }} />
        ))}
        {Object.entries(system.start).map(([name, value], at) => (
          <StateRow key={at} {...{ name, value, at }} />
        ))}
        {Object.entries(system.actions).map(([name, value], at) => (
          <ActionRows key={at} {...{ name, value, at }} />
        ))}
        {Object.entries(system.noise ?? {}).map(([name, value], at) => (
          <NoiseRow key={at} {...{ name, value, at }} />
        ))}
        {variables.map((name, at) => (
          <NextRow
            key={at}
            {...{ name, at }}
            value={own(system.next, name)}
            isStray={!Object.hasOwn(system.start, name)}
          />
        ))}
        {LONE_FORMULAS.filter((key) => shown.has(key)).map((key) => (
          <Row key={key} caption={LONE[key][0]} fields={[[key, system[key]]]}>
            <Formula
              field={key}
              label={LONE[key][0]}
              placeholder={LONE[key][1]}
              value={system[key]}
              set={(old, text) => ({ ...old, [key]: text.trim() ? text : undefined })}
            />
          </Row>
        ))}
      </div>
      {editing && <Additions />}
      <div class="row formula-tools">
        <Remarks {...{ system, horizon }} />
        <Button pressed={isHelping} onClick={() => help(!isHelping)}>
          Functions
        </Button>
        <TableButton />
      </div>
      {isHelping && <Reference />}
    </FormContext.Provider>
  );
}
