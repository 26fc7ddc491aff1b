// Reset, play, step, and how far the run has got.

import type { JSX } from "preact";
import { MOST_ITERATIONS } from "../../experiment/document.js";
import { Button } from "../../widgets/buttons.js";
import { Field, NumberField } from "../../widgets/fields.js";
import { useSession } from "../frame/context.js";

export function Transport(): JSX.Element {
  const session = useSession();
  const { player, results, store } = session;
  const [{ iterations, policy }] = store.work.value.runs;
  const playing = player.playing.value;
  const reached = results.trained.value?.progress.iteration ?? 0;
  const replaying = !playing && results.training.busy.value && iterations > reached + 1;
  const blocked = store.faults.value.length > 0 || results.training.error.value !== undefined;
  const forgets = iterations === 0 && policy !== undefined && !session.isLocked("policy");
  return (
    <div class="group transport">
      {results.isStartMixed.value && (
        <span class="caption" title="This algorithm works in logits, and a zero has none.">
          Starts with 10⁻⁶ of uniform mixed in
        </span>
      )}
      <Button
        icon="reset"
        label="Reset"
        title={forgets ? "Reset to the uniform policy" : "Back to the start of the run"}
        disabled={iterations === 0 && !forgets}
        onClick={() => (forgets ? session.restart({ policy: undefined }) : player.seek(0))}
      />
      {playing || replaying ? (
        <Button
          look="primary"
          icon="pause"
          onClick={() => (playing ? player.pause() : player.stop())}
        >
          {playing ? "Pause" : "Stop"}
        </Button>
      ) : (
        <Button look="primary" icon="play" disabled={blocked} onClick={() => player.play()}>
          Play
        </Button>
      )}
      <Button icon="step" label="Step" disabled={blocked} onClick={() => player.step()} />
      <Field caption="Iteration" help="Type a number to run to it.">
        <NumberField
          label="Iteration"
          value={replaying ? reached : iterations}
          whole
          bounds={[0, MOST_ITERATIONS]}
          disabled={blocked}
          onChange={(to) => player.seek(to)}
        />
      </Field>
    </div>
  );
}

export function UndoButtons(): JSX.Element {
  const { store, player } = useSession();
  const travel = (direction: "undo" | "redo") => (): void => {
    player.pause();
    store[direction]();
  };
  return (
    <>
      <Button
        look="quiet"
        icon="undo"
        label="Undo"
        disabled={store.past.value.length === 0}
        onClick={travel("undo")}
      />
      <Button
        look="quiet"
        icon="redo"
        label="Redo"
        disabled={store.future.value.length === 0}
        onClick={travel("redo")}
      />
    </>
  );
}
