// Someone's own gradient beside the exact one.

import type { JSX } from "preact";
import { Segments } from "../../widgets/buttons.js";
import { count } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { useSession, useTask } from "../frame/context.js";
import { Panel } from "../frame/panel.js";
import { listed, type Parsed, parseTable } from "./parse.js";
import { Verdict } from "./verdict.js";

const BLANK = { policy: "", gradient: "", softmax: true };

export function CheckerPanel(): JSX.Element {
  const session = useSession();
  const sense = useSense();
  const position = session.subject.position.value;
  const pasted = session.view.value.checker ?? BLANK;
  const { softmax } = pasted;
  const change = (part: Partial<typeof BLANK>): void => {
    const next = { ...pasted, ...part };
    const isBlank = next.policy === "" && next.gradient === "" && next.softmax;
    session.look({ checker: isBlank ? undefined : next });
  };
  const task = useTask(
    position && pasted.gradient.trim() ? { ...position, pasted, sense } : undefined,
    async (solver, { model, objective, policy: current, pasted, sense }) => {
      const read = (name: "policy" | "gradient"): Promise<Parsed> =>
        parseTable(name, pasted[name], model, (csv) => solver.run("readCells", csv));
      const policy = pasted.policy.trim()
        ? await read("policy")
        : { table: { values: current }, notes: [] };
      const gradient = await read("gradient");
      const found = await solver.run("check", {
        objective,
        softmax: pasted.softmax,
        policy: policy.table,
        gradient: {
          ...gradient.table,
          values: gradient.table.values.map((row) => row.map(sense.of)),
        },
      });
      return { found, notes: [...policy.notes, ...gradient.notes] };
    },
  );
  if (!position) return <Panel />;
  const { states, actions } = position.model;
  const area = (field: "policy" | "gradient", label: string, placeholder: string): JSX.Element => (
    <label>
      <span class="caption">{label}</span>
      <textarea
        rows={4}
        spellcheck={false}
        placeholder={placeholder}
        value={pasted[field]}
        onInput={(event) => change({ [field]: event.currentTarget.value })}
      />
    </label>
  );
  const answer = task.answer.value;
  return (
    <Panel
      extras={[task]}
      tools={
        <Segments
          label="The gradient is in"
          value={softmax}
          options={[
            [true, "Logits"],
            [false, "Probabilities"],
          ]}
          onChange={(softmax) => change({ softmax })}
        />
      }
    >
      <div class="pair">
        {area("policy", "Your policy", "Leave empty for the lab's current policy.")}
        {area("gradient", "Your gradient", "[[0.1, -0.1], …] as JSON, NumPy or CSV")}
      </div>
      <p class="caption">
        {count(states.length, "row")} ({listed(states)}) of {count(actions.length, "column")} (
        {listed(actions)}).
        {sense.isReward && " The gradient is that of the reward."}
        {!softmax &&
          " A constant in a row means nothing, so rows are compared about their mean under the policy."}
      </p>
      {task.error.value && (
        <p class="error" role="alert">
          {task.error.value.message}
        </p>
      )}
      {answer?.output.notes.map((note) => (
        <p key={note} class="caption">
          {note}
        </p>
      ))}
      {answer && <Verdict model={answer.input.model} found={answer.output.found} />}
    </Panel>
  );
}
