// What the comparison found, in words, and the entries that differ most.

import { max, sort } from "d3-array";
import type { JSX } from "preact";
import type { GradientCheck, Standing } from "../../api/bindings.js";
import type { PolicyLayout } from "../../experiment/policy.js";
import { Tint } from "../../widgets/buttons.js";
import { percent, show } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { ShortTable } from "../../widgets/rows.js";
import { listed } from "./parse.js";

const MOST_ROWS = 6;
/** A row that is off by more than this many times its size is not described by a percentage. */
const LARGEST_ERROR = 10;

interface Props {
  model: PolicyLayout;
  found: GradientCheck;
}

function Words({ model, found }: Props): JSX.Element {
  const { standings, errors, diagnosis, cosine, kink } = found;
  const has = (standing: Standing): boolean => standings.includes(standing);
  const where = (standing: Standing): string => {
    const names = model.states.filter((_, state) => standings[state] === standing);
    return names.length > 1 ? `${names.length} states (${listed(names)})` : `“${names[0]}”`;
  };
  const say = (headline: JSX.Element, ...sentences: (string | false | undefined)[]) => (
    <p role="status">
      {headline} {sentences.filter(Boolean).join(" ")}
    </p>
  );
  const coarse =
    has("coarse") && `Print the gradient with more digits to judge ${where("coarse")}.`;
  if (has("differs")) {
    const wrong = errors.filter((_, state) => standings[state] === "differs");
    const error = max(wrong) ?? 0;
    const most = wrong.some((each) => percent(each) !== percent(error)) ? "up to " : "";
    const amount = error <= LARGEST_ERROR ? `by ${most}${percent(error)} ` : "";
    return say(
      <Tint colour="adversary">
        Your gradient differs {amount}in {where("differs")}.
      </Tint>,
      diagnosis ??
        `Over all states, its cosine with the exact one is ${show(cosine, 3)}. If yours comes from sampling or finite differences, it is least accurate where states are rarely visited.`,
      !diagnosis &&
        kink !== undefined &&
        `There is a kink in “${kink}”, so move the policy a little and check again.`,
      coarse,
    );
  }
  if (!coarse && !has("unsettled")) return say(<Tint colour="optimum">Your gradient agrees.</Tint>);
  return say(
    <b>Your gradient cannot be judged yet.</b>,
    has("unsettled") &&
      (kink === undefined
        ? `The policy's rounding could explain the difference in ${where("unsettled")}. Give the policy more digits, with zeros if it is exact.`
        : `A kink in “${kink}” could explain the difference in ${where("unsettled")}. Move the policy a little, and give it more digits.`),
    coarse,
    has("agrees") && `It agrees in ${where("agrees")}.`,
  );
}

export function Verdict({ model, found }: Props): JSX.Element {
  const sense = useSense();
  const entries = model.uniform.flatMap((row, state) =>
    row.flatMap((even, action) => {
      const [exact = 0, given = 0] = [found.exact[state]?.[action], found.given[state]?.[action]];
      return even ? [{ state, action, exact, given }] : [];
    }),
  );
  const worst = sort(
    entries,
    ({ state }) => found.standings[state] !== "differs",
    ({ exact, given }) => -Math.abs(given - exact),
  ).slice(0, MOST_ROWS);
  return (
    <>
      <Words model={model} found={found} />
      <ShortTable
        columns={["State", "Action", "Yours", "Exact", "Difference"]}
        rows={worst.map(({ state, action, exact, given }) => [
          model.states[state],
          model.actions[action],
          sense.show(given),
          sense.show(exact),
          sense.show(given - exact, 2),
        ])}
      />
    </>
  );
}
