// A policy's action and value in one state, in words.

import type { JSX } from "preact";
import { describePlayed, type Schedule, type Spot } from "../../experiment/schedule.js";
import { useSense } from "../../widgets/host.js";

export function Readout({ schedule, spot }: { schedule: Schedule; spot: Spot }): JSX.Element {
  const { model, horizon, played, value, remembers, hasValues } = schedule;
  const { show, words } = useSense();
  const { state, time } = spot;
  return (
    <span class="equation">
      {model.states[state]}
      {horizon !== undefined && ` at time ${time}`}
      {remembers && `, with no ${words.cost} so far`}:{" "}
      <b>{describePlayed(model.actions, played(state, time))}</b>
      {hasValues && `, V = ${show(value(state, time), 6)}`}
    </span>
  );
}
