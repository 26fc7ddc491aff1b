// The menu of examples, blank models and autosaves.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { deleteSlot, listSlots, readSlot } from "../experiment/autosave.js";
import { entries } from "../experiment/catalogue.js";
import type { Experiment } from "../experiment/document.js";
import { blankDraft } from "../experiment/draft.js";
import { blankGrid } from "../experiment/grid.js";
import { fromPreset } from "../experiment/presets.js";
import { SCENES } from "../experiment/scenes.js";
import type { Session } from "../experiment/session.js";
import { useSession } from "../panels/frame/context.js";
import { Button } from "../widgets/buttons.js";
import { shorten } from "../widgets/format.js";
import { Dialog, Menu, MenuItem } from "../widgets/overlays.js";

/** If the experiment cannot be made, the lab says why and keeps what it had. */
export function tryOpening(session: Session, what: string, make: () => Experiment): void {
  try {
    session.open(make());
  } catch (error) {
    session.tell({
      topic: "file",
      text: `${what} was not opened: ${(error as Error).message}`,
      isError: true,
    });
  }
}

function Autosaves({ onClose }: { onClose(): void }): JSX.Element {
  const session = useSession();
  const [slots, setSlots] = useState(listSlots);
  const open = (key: string): void => {
    tryOpening(session, "The autosave", () => readSlot(key));
    onClose();
  };
  const remove = (key: string): void => {
    deleteSlot(key);
    setSlots(listSlots());
  };
  return (
    <Dialog title="Autosaved work" onClose={onClose}>
      {slots.length === 0 && <p>Nothing is saved in this browser yet.</p>}
      {slots.map(({ key, name, saved }) => (
        <div class="row" key={key}>
          <Button onClick={() => open(key)}>{shorten(name, 30)}</Button>
          <small class="gap">{new Date(saved).toLocaleString()}</small>
          <Button look="quiet" icon="close" label={`Delete ${name}`} onClick={() => remove(key)} />
        </div>
      ))}
    </Dialog>
  );
}

export function OpenMenus(): JSX.Element {
  const session = useSession();
  const [browsing, browse] = useState(false);
  const view = { editing: true };
  const item = ({
    name,
    label,
    summary,
  }: {
    name: string;
    label: string;
    summary: string;
  }): JSX.Element => (
    <MenuItem
      key={name}
      hint={summary}
      onClick={() => tryOpening(session, label, () => fromPreset({ example: name }))}
    >
      {label}
    </MenuItem>
  );
  return (
    <>
      <Menu label="Examples">
        <div class="columns">
          <div>
            <h2>Models</h2>
            {entries("examples").map(item)}
          </div>
          <div>
            <h2>From the papers</h2>
            {Object.entries(SCENES).map(([name, scene]) => item({ name, ...scene }))}
          </div>
        </div>
      </Menu>
      <Menu label="New">
        <MenuItem
          hint="Draw states and actions."
          onClick={() => session.open(fromPreset({ model: blankDraft(), view }))}
        >
          Blank graph
        </MenuItem>
        <MenuItem
          hint="Paint walls, cliffs and goals."
          onClick={() =>
            session.open(
              fromPreset({
                model: blankGrid(),
                objective: { kind: "cvar", alpha: 0.9 },
                algorithm: "mirror-descent",
                view,
              }),
            )
          }
        >
          Blank grid
        </MenuItem>
        <hr />
        <MenuItem hint="Go back to something from earlier." onClick={() => browse(true)}>
          Autosaved work
        </MenuItem>
      </Menu>
      {browsing && <Autosaves onClose={() => browse(false)} />}
    </>
  );
}
