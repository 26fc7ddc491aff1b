// The menu of examples, blank models and autosaves.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { entries } from "../experiment/catalogue.js";
import { blankDraft } from "../experiment/draft.js";
import { blankFormulas } from "../experiment/formulas.js";
import { blankGrid } from "../experiment/grid.js";
import type { Keeper } from "../experiment/keeper.js";
import { fromPreset } from "../experiment/presets.js";
import { SCENES, TEXTBOOK } from "../experiment/scenes.js";
import { Menu, MenuItem } from "../widgets/overlays.js";
import { Autosaves } from "./autosaves.js";

export function OpenMenus({ keeper }: { keeper: Keeper }): JSX.Element {
  const { session } = keeper;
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
      onClick={() => session.tryOpening(label, () => fromPreset({ example: name }))}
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
            {entries("examples")
              .filter(({ name }) => !(name in TEXTBOOK))
              .map(item)}
          </div>
          <div>
            <h2>From the textbooks</h2>
            {entries("examples")
              .filter(({ name }) => name in TEXTBOOK)
              .map(item)}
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
        <MenuItem
          hint="Write the next state as a formula, with sliders."
          onClick={() =>
            session.open(
              fromPreset({
                model: blankFormulas(),
                objective: { kind: "mean" },
                view: { ...view, panels: ["model", "policy"] },
              }),
            )
          }
        >
          Blank formulas
        </MenuItem>
        <hr />
        <MenuItem hint="Go back to something from earlier." onClick={() => browse(true)}>
          Autosaved work
        </MenuItem>
      </Menu>
      {browsing && <Autosaves keeper={keeper} onClose={() => browse(false)} />}
    </>
  );
}
