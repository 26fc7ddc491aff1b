// Chooses the pictures for a policy, and says in words what they show.

import { range } from "d3-array";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Picture } from "../../experiment/document.js";
import type { Schedule, Spot } from "../../experiment/schedule.js";
import { Tint } from "../../widgets/buttons.js";
import { useSelectedState, useSession, useSteady } from "../frame/context.js";
import { levelName } from "./dimensions.js";
import { ActionCurve, HeatMap, MOST_LINES, ValueCurve } from "./pictures.js";
import { describeStretches, describeThreshold, thresholdsOf } from "./rules.js";
import { placeOf, type Space, sheetOf } from "./sheet.js";

const MOST_STRETCHES = 4;
const MOST_ROWS_IN_WORDS = 40;

interface Props extends Picture {
  schedule: Schedule;
  space: Space;
  time: number;
}

export function Drawn({ schedule, space, time, kind, quantity }: Props): JSX.Element {
  const session = useSession();
  const { states } = schedule.model;
  const here = { state: Math.max(states.indexOf(useSelectedState() ?? ""), 0), time };
  const levels = useSteady(space.states.slice(2).map(({ levels }) => levels[here.state] ?? 0));
  // With one variable the sheet holds every time, so the slider leaves it as it is.
  const when = space.states.length > 1 ? time : 0;
  const sheet = useMemo(
    () => sheetOf(schedule, space, levels, when),
    [schedule, space, levels, when],
  );
  const action = (quantity !== "value" && space.actions[quantity ?? 0]) || space.actions[0];
  const rules = useMemo(() => thresholdsOf(sheet, action), [sheet, action]);
  const { across, up, held, isOverTime } = sheet;
  const [, row] = placeOf(sheet, here);

  const inWords = (row: number): string | undefined => {
    const text = rules
      ? describeThreshold(sheet, action, rules[row])
      : describeStretches(sheet, row, MOST_STRETCHES);
    return text && `${up ? `For ${up.name} ${levelName(up, row)}` : "In words"}: ${text}. `;
  };
  const everyRow = useMemo(
    () => (up && up.count <= MOST_ROWS_IN_WORDS ? range(up.count).map(inWords).join("") : ""),
    [sheet, rules],
  );
  const [colour, words] = [session.subject.colour.value, session.subject.words.value];
  const owner = <Tint colour={colour}>{words.replace(/^t/, "T")}</Tint>;
  const slice = (others: typeof held): string =>
    others.map(([each, level]) => `, where ${each.name} is ${levelName(each, level)}`).join("");
  const atRow = slice(up ? [[up, row], ...held] : held);
  const onPick = ({ state, time }: Spot): void =>
    session.look({ state: states[state], ...(isOverTime && { time }) });
  const shared = { sheet, here, colour } as const;
  const hasLines = up && !isOverTime && up.count <= MOST_LINES;
  const values = (
    <ValueCurve {...shared}>
      The value against {across.name}
      {hasLines ? slice(held) : atRow}.
    </ValueCurve>
  );

  if (kind === "map" && up)
    return (
      <>
        <HeatMap
          {...{ ...shared, up, rules, onPick }}
          action={quantity === "value" ? undefined : action}
        >
          {owner}
          {rules ? ` is an (s, S) rule at every ${up.name}` : `, by ${across.name} and ${up.name}`}
          {slice(held)}. {inWords(row)}
          <span class="unseen">{everyRow}</span>
        </HeatMap>
        {hasLines && values}
      </>
    );
  return (
    <>
      <ActionCurve {...{ ...shared, action, onPick }}>
        {owner}
        {up && inWords(row) ? slice(held) : atRow}.{" "}
        {inWords(row) ??
          (session.subject.isBest.value
            ? "Where several actions are equally good, one is drawn."
            : "A dot's area is the action's probability.")}
      </ActionCurve>
      {values}
    </>
  );
}
