// The two players closing in on the equilibrium, and a turn for each.

import type { JSX } from "preact";
import type { Mark } from "../../engine/trace.js";
import { entry } from "../../experiment/catalogue.js";
import { LinePlot, type Series } from "../../plot/lines.js";
import { Button, Tint } from "../../widgets/buttons.js";
import { show, showGap } from "../../widgets/format.js";
import { useSession } from "../frame/context.js";
import { Figure, Panel } from "../frame/panel.js";

const LINES: [name: string, colour: Series["colour"], of: (mark: Mark) => number | undefined][] = [
  ["max over p", "policy", ({ value }) => value],
  ["J now", "muted", ({ game }) => game?.current],
  ["min over π", "adversary", ({ game }) => game?.lower],
];

export function GamePanel(): JSX.Element {
  const session = useSession();
  const { training } = session.results;
  const { progress, history = [] } = training.answer.value?.output ?? {};
  if (!progress?.game)
    return (
      <Panel tasks={[training]}>
        <p class="empty">Choose a robust algorithm, in which the adversary learns too.</p>
      </Panel>
    );

  const { value, iteration, nashGap = 0, game } = progress;
  const takesTurns = entry(
    "algorithms",
    session.store.work.value.runs[0].algorithm,
  ).parameters.some(({ name }) => name === "turns");
  const disabled = session.store.faults.value.length > 0 || session.isLocked("algorithm");
  return (
    <Panel tasks={[training]}>
      <div class="figures">
        <Figure name="Nash gap">{showGap(nashGap, value, 2)}</Figure>
        {takesTurns && (
          <span class="row end">
            <Button
              icon="step"
              title="One step of the policy alone"
              disabled={disabled}
              onClick={() => session.player.turn("p")}
            >
              Policy
            </Button>
            <Button
              icon="step"
              title="One step of the adversary alone"
              disabled={disabled}
              onClick={() => session.player.turn("a")}
            >
              Adversary
            </Button>
          </span>
        )}
      </div>
      <LinePlot
        name="Game"
        lines={12}
        x={{ label: "iteration", whole: true, domain: [0, Math.max(10, iteration)] }}
        y={{ label: "J" }}
        series={LINES.map(([name, colour, of]) => ({
          name,
          colour,
          faint: colour === "muted",
          points: history.map((mark) => [mark.iteration, of(mark) ?? 0]),
        }))}
      >
        The policy can promise at most <Tint colour="policy">{show(value, 5)}</Tint>, and the
        adversary at least <Tint colour="adversary">{show(game.lower, 5)}</Tint>. By Proposition 1
        the policy is within {show(game.distanceBound, 2)} of the optimum at τ = 0.
      </LinePlot>
    </Panel>
  );
}
