// The adversary in one state: its ball, its step, and the policy's answer to wherever it is put.

import { maxIndex } from "d3-array";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { fieldOf } from "../../experiment/catalogue.js";
import { type Bar, drawBars } from "../../plot/bars.js";
import { Plot } from "../../plot/plot.js";
import { Button, Tint } from "../../widgets/buttons.js";
import { Select } from "../../widgets/fields.js";
import { percent, shorten, show } from "../../widgets/format.js";
import { useSelectedState, useSession, useWork } from "../frame/context.js";
import { Figure, Panel } from "../frame/panel.js";
import { actionsIn } from "../landscape/chooser.js";
import { dragRow, drawRow, withEntry } from "./draw.js";

const KEYS: Record<string, [entry: number, change: number]> = {
  ArrowRight: [0, 0.02],
  ArrowLeft: [0, -0.02],
  ArrowUp: [1, 0.02],
  ArrowDown: [1, -0.02],
};

export function AdversaryPanel(): JSX.Element {
  const {
    position: { value: position },
    trained,
  } = useSession().results;
  const state = useSelectedState() ?? "";
  const [chosen, choose] = useState<string>();
  const actions = position ? actionsIn(position.model, state) : [];
  const likeliest =
    position?.model.actions[maxIndex(position.policy[position.model.states.indexOf(state)] ?? [])];
  const action = [chosen, actions.length > 2 ? likeliest : undefined, actions[0]].find(
    (each) => each !== undefined && actions.includes(each),
  );
  // A drag is forgotten once the run moves on, or another row is shown.
  const subject = [position?.model, position?.policy, state, action];
  const [drag, setDrag] = useState<{ subject: unknown[]; row: number[] }>();
  const dragged = drag?.subject.every((part, at) => part === subject[at]) ? drag.row : undefined;
  const kernel = trained.value?.progress.iteration ? trained.value.progress.kernel : undefined;
  const task = useWork(
    position && action !== undefined ? { ...position, state, action, kernel, dragged } : undefined,
    (solver, { model: _, ...input }) => solver.run("duel", input),
  );
  if (position && action === undefined)
    return (
      <Panel subject={shorten(state, 24)}>
        <p class="empty">This state is terminal. Select another in the model.</p>
      </Panel>
    );
  if (!task.answer.value) return <Panel tasks={[task]} />;

  const { input, output: duel } = task.answer.value;
  const movable = fieldOf(input.objective, "basis") === undefined && duel.to.length > 1;
  const answers = duel.actions.slice(0, 12).map(
    (name, at): Bar => ({
      name: `${shorten(name, 12)} · Q ${show(duel.worths[at] ?? 0)}`,
      parts: [[duel.answer[at] ?? 0, "policy"]],
      text: percent(Number(duel.answer[at]?.toFixed(3))),
    }),
  );
  const tools = (
    <>
      {dragged && (
        <Button
          look="quiet"
          icon="reset"
          label="Let the adversary choose"
          onClick={() => setDrag(undefined)}
        />
      )}
      <Select
        label="Action under attack"
        value={action}
        options={actions.map((name) => [name, name])}
        onChange={choose}
      />
    </>
  );
  return (
    <Panel subject={shorten(state, 24)} tasks={[task]} tools={tools}>
      <div class="pair">
        <Plot
          name="Ambiguity set"
          lines={18}
          draw={(frame) => drawRow(frame, duel)}
          data={() => [
            ["to", "worth", "nominal", "adversary", "after a step", "projected"],
            ...duel.to.map((to, at) => [
              to,
              ...[duel.worth, duel.nominal, duel.point, duel.stepped, duel.projected].map(
                (row) => row[at],
              ),
            ]),
          ]}
          onPress={
            movable
              ? (first, frame) => {
                  const rowAt = dragRow(frame, duel, first);
                  setDrag({ subject, row: rowAt(first) });
                  return { move: (at) => setDrag({ subject, row: rowAt(at) }) };
                }
              : undefined
          }
          onHover={() => (movable ? "grab" : undefined)}
          onKey={({ key }) => {
            const [entry, change] = KEYS[key] ?? [];
            if (!movable || entry === undefined || change === undefined) return false;
            setDrag({
              subject,
              row: withEntry(duel.point, entry, (duel.point[entry] ?? 0) + change),
            });
            return true;
          }}
        >
          {movable ? (
            <>
              Drag the <Tint colour="adversary">adversary</Tint> within its ball. A{" "}
              <Tint colour="violet">gradient step</Tint> heads for costlier outcomes, and is
              projected back.
            </>
          ) : (
            <>
              The <Tint colour="adversary">adversary's</Tint> probabilities beside the model's.
            </>
          )}
          <span class="unseen">
            {duel.to
              .slice(0, 12)
              .map(
                (to, at) =>
                  `${to}: ${show(duel.nominal[at] ?? 0, 3)} becomes ${show(duel.point[at] ?? 0, 3)}`,
              )
              .join("; ")}
            . The arrow keys move the first two.
          </span>
        </Plot>
        <div class="stack">
          <div class="figures">
            <Figure name="Best the policy can do, F(p)" colour="policy">
              {show(duel.value, 5)}
            </Figure>
          </div>
          <Plot
            name="The policy's answer"
            lines={2 + 2 * answers.length}
            draw={(frame) => drawBars(frame, answers, 1)}
            data={() => [
              ["action", "Q", "probability"],
              ...duel.actions.map((name, at) => [name, duel.worths[at], duel.answer[at]]),
            ]}
          >
            The <Tint colour="policy">policy's best answer</Tint> to these probabilities. The
            adversary wants F as high as it can be.
            <span class="unseen">
              {answers.map(({ name, text }) => `${name}: ${text}`).join("; ")}
            </span>
          </Plot>
        </div>
      </div>
    </Panel>
  );
}
