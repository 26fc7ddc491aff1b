// What a policy plays in one state, for a table's cell.

import type { JSX } from "preact";
import { describePlayed, type Played } from "../../experiment/schedule.js";
import { Name, shortenAmong } from "../../widgets/names.js";

export function PlayedCell({
  actions,
  played,
}: {
  actions: string[];
  played: Played;
}): JSX.Element {
  const whole = describePlayed(actions, played);
  return (
    <td title={whole}>
      {actions.includes(whole) ? (
        <Name among={actions}>{whole}</Name>
      ) : (
        describePlayed(
          actions.map((action) => shortenAmong(actions, action, 12)),
          played,
        )
      )}
    </td>
  );
}
