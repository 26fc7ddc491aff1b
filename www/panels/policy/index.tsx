// The optimum, state by state.

import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { Button } from "../../widgets/buttons.js";
import { fileName, tableFile } from "../../widgets/files.js";
import { percent, roundUp, show } from "../../widgets/format.js";
import { FreshnessContext, useHost, useSense } from "../../widgets/host.js";
import { LongTable } from "../../widgets/rows.js";
import { useSession } from "../frame/context.js";
import { Figure, Panel } from "../frame/panel.js";
import { policyRows } from "../share/exports.js";

/** Such as "safe", or "left 60%, right 40%". */
export function describeRow(actions: string[], row: number[] = []): string {
  const played = row.flatMap((share, at) =>
    share >= 5e-4 ? [{ share, action: actions[at] }] : [],
  );
  if (played.length <= 1) return played[0]?.action ?? "terminal";
  return played
    .sort((a, b) => b.share - a.share)
    .map(({ action, share }) => `${action} ${percent(share)}`)
    .join(", ");
}

function ExportButton({ onClick }: { onClick(): void }): JSX.Element {
  const { obstacle } = useContext(FreshnessContext);
  const label = "Export the optimal policy as CSV";
  return <Button look="quiet" icon="download" disabled={obstacle} {...{ label, onClick }} />;
}

export function PolicyPanel(): JSX.Element {
  const session = useSession();
  const sense = useSense();
  const { deliver } = useHost();
  const { optimum } = session.results;
  if (!optimum.answer.value) return <Panel tasks={[optimum]} />;

  const {
    input: { model },
    output: { value, values, policy, errorBound },
  } = optimum.answer.value;
  const isCurrent = !optimum.isStale.value && session.store.faults.value.length === 0;
  const save = (): void =>
    deliver(fileName("optimal policy", "csv"), tableFile(policyRows(model, policy, values, sense)));
  return (
    <Panel tasks={[optimum]} tools={<ExportButton onClick={save} />}>
      <div class="figures">
        <Figure name="Optimal value" colour="optimum">
          {sense.show(value, 7)}
        </Figure>
        <Figure name="Error at most">{show(roundUp(errorBound), 2)}</Figure>
        <Button
          disabled={!isCurrent || session.lockOn("policy")}
          onClick={() => session.restart({ policy })}
        >
          Use this policy
        </Button>
      </div>
      <LongTable
        label="Optimal policy"
        columns={["State", "Best action", "Optimal V"]}
        count={model.states.length}
        row={(at) => (
          <>
            <th scope="row" title={model.states[at]}>
              {model.states[at]}
            </th>
            <td title={describeRow(model.actions, policy[at])}>
              {describeRow(model.actions, policy[at])}
            </td>
            <td>{sense.show(values[at] ?? 0, 6)}</td>
          </>
        )}
      />
    </Panel>
  );
}
