// The optimum, or the run's policy, as a picture or state by state.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Picture } from "../../experiment/document.js";
import {
  isKnown,
  type Schedule,
  scheduleOf,
  stationaryAt,
  UNREACHED,
} from "../../experiment/schedule.js";
import { Button, type Options, Segments } from "../../widgets/buttons.js";
import { Select } from "../../widgets/fields.js";
import { roundUp, show } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { Name } from "../../widgets/names.js";
import { LongTable } from "../../widgets/rows.js";
import { useSession } from "../frame/context.js";
import { Figure, Panel } from "../frame/panel.js";
import { TimeSlider, useTime } from "../frame/time.js";
import { PlanView } from "../plan/index.js";
import { Drawn } from "./drawn.js";
import { ExportButton } from "./export.js";
import { PlayedCell } from "./played.js";
import { spaceOf } from "./sheet.js";

function Listed({
  schedule,
  time,
  ofRun,
}: {
  schedule: Schedule;
  time: number;
  ofRun: boolean;
}): JSX.Element {
  const { show } = useSense();
  const { states, actions } = schedule.model;
  const row = (at: number): JSX.Element => {
    return (
      <>
        <th scope="row">
          <Name among={states}>{states[at] as string}</Name>
        </th>
        {isKnown(schedule.model, at, time) ? (
          <>
            <PlayedCell actions={actions} played={schedule.played(at, time)} />
            <td>{show(schedule.value(at, time), 6)}</td>
          </>
        ) : (
          <>
            <td>{UNREACHED}</td>
            <td />
          </>
        )}
      </>
    );
  };
  return (
    <LongTable
      label={ofRun ? "This run's policy" : "Optimal policy"}
      columns={ofRun ? ["State", "Action", "V"] : ["State", "Best action", "Optimal V"]}
      count={states.length}
      row={row}
    />
  );
}

export function PolicyPanel(): JSX.Element {
  const session = useSession();
  const [sense, time] = [useSense(), useTime()];
  const { optimum, evaluation, best } = session.results;
  const picture = session.view.value.picture ?? {};
  const { ofRun = false } = picture;
  const evaluated = ofRun ? evaluation.answer.value : undefined;
  const current = useMemo(
    () =>
      evaluated &&
      scheduleOf(evaluated.input.model, {
        policy: evaluated.input.policy,
        values: evaluated.output.values,
      }),
    [evaluated],
  );
  const [task, schedule] = ofRun ? [evaluation, current] : [optimum, best.value];
  const space = useMemo(() => schedule && spaceOf(schedule.model), [schedule?.model]);
  const choose = (change: Picture): void => session.look({ picture: { ...picture, ...change } });
  const whose = (
    <Segments
      label="Whose policy"
      value={ofRun}
      options={[
        [false, "Best"],
        [true, "This run"],
      ]}
      onChange={(ofRun) => choose({ ofRun })}
    />
  );
  if (!ofRun && session.scope.value === "total") return <PlanView tools={whose} />;
  // Just after a switch to each step, the latest optimum is still a plan for the whole episode.
  if (!schedule?.hasValues || !space || !task.answer.value)
    return <Panel tasks={[task]} tools={whose} />;

  const { value, errorBound } = task.answer.value.output;
  const { horizon = 1 } = schedule;
  const hasMap = space.states.length > 1 || horizon > 1;
  const kinds: Options<Picture["kind"]> = [
    ...(hasMap ? [["map", "Map"] as const] : []),
    ["curves", "Curves"],
    ["table", "List"],
  ];
  const suited = hasMap ? "map" : space.hasVariables ? "curves" : "table";
  const kind = kinds.some(([each]) => each === picture.kind) ? picture.kind : suited;
  const quantities: Options<Picture["quantity"]> = [
    ...space.actions.map(({ name }, at) => [at, name] as const),
    ...(kind === "map" ? [["value", "value"] as const] : []),
  ];
  const quantity = quantities.find(([each]) => each === picture.quantity)?.[0] ?? 0;
  const isCurrent = !optimum.isStale.value && session.store.faults.value.length === 0;
  return (
    <Panel
      tasks={[task]}
      tools={
        <>
          {whose}
          <ExportButton name={ofRun ? "policy" : "optimal policy"} schedule={schedule} />
        </>
      }
    >
      <div class="figures">
        <Figure
          name={ofRun ? "This run's value" : "Optimal value"}
          colour={ofRun ? "policy" : "optimum"}
        >
          {sense.show(value, 7)}
        </Figure>
        <Figure name="Error at most" colour="muted">
          <span class="minor">{show(roundUp(errorBound), 2)}</span>
        </Figure>
        {!ofRun && (
          <Button
            title={
              schedule.horizon
                ? `A run's policy has no time, so it plays that of time ${time} throughout.`
                : undefined
            }
            disabled={!isCurrent || session.lockOn("policy")}
            onClick={() => session.runs.restart({ policy: stationaryAt(schedule, time) })}
          >
            Use this policy
          </Button>
        )}
      </div>
      {kind === "table" ? (
        <Listed {...{ schedule, time, ofRun }} />
      ) : (
        <Drawn {...{ schedule, space, time, kind, quantity, ofRun }} />
      )}
      <footer class="row">
        <Segments
          label="Picture"
          value={kind}
          options={kinds}
          onChange={(kind) => choose({ kind })}
        />
        {kind !== "table" && quantities.length > 1 && (
          <Select
            label="Quantity drawn"
            value={quantity}
            options={quantities}
            onChange={(quantity) => choose({ quantity })}
          />
        )}
        {!ofRun && <TimeSlider />}
      </footer>
    </Panel>
  );
}
