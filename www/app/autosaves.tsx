// The list of autosaved work.

import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import {
  type Autosave,
  deleteSlot,
  listSlots,
  readSlot,
  type Slot,
  writeSlot,
} from "../experiment/autosave.js";
import type { Keeper } from "../experiment/keeper.js";
import { Button } from "../widgets/buttons.js";
import { shorten } from "../widgets/format.js";
import { Dialog } from "../widgets/overlays.js";

export function Autosaves({ keeper, onClose }: { keeper: Keeper; onClose(): void }): JSX.Element {
  const [slots, setSlots] = useState<Slot[]>();
  /** What has been deleted since the list was opened. Its rows stay, so that it can be brought back. */
  const [deleted, setDeleted] = useState<Record<string, Autosave | undefined>>({});
  const [failure, setFailure] = useState<string>();
  const attempt = (act: () => Promise<unknown>) => (): void =>
    void act().catch((error: Error) =>
      setFailure(`This browser's storage failed: ${error.message}`),
    );
  useLayoutEffect(
    attempt(() => keeper.save().then(listSlots).then(setSlots)),
    [],
  );
  const open = (key: string): void => {
    keeper.open(key).catch((error) => keeper.session.refuse("The autosave", error));
    onClose();
  };
  const toggle = async (key: string): Promise<void> => {
    const gone = deleted[key];
    const held = gone ? undefined : await readSlot(key);
    await (gone ? writeSlot(gone) : deleteSlot(key));
    setDeleted((old) => ({ ...old, [key]: held }));
  };
  return (
    <Dialog title="Autosaved work" onClose={onClose}>
      {slots?.length === 0 && <p>Nothing is saved in this browser yet.</p>}
      {slots?.map(({ key, name, summary, saved }) => (
        <div class="row" key={key}>
          <Button disabled={Boolean(deleted[key])} onClick={() => open(key)}>
            {shorten(name, 30)}
          </Button>
          <small class="gap">
            {deleted[key] ? "Deleted." : new Date(saved).toLocaleString()}
            <br />
            {summary}
          </small>
          <Button
            look="quiet"
            icon={deleted[key] ? "undo" : "close"}
            label={deleted[key] ? `Undo deleting ${name}` : `Delete ${name}`}
            onClick={attempt(() => toggle(key))}
          >
            {deleted[key] && "Undo"}
          </Button>
        </div>
      ))}
      {failure && (
        <p class="error" role="alert">
          {failure}
        </p>
      )}
    </Dialog>
  );
}
