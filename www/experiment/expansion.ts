// Formulas are expanded in a worker, so what the page knows of their states arrives later.

import type { Fault } from "../api/bindings.js";
import type { Engine } from "../engine/engine.js";
import { MOST_EDITABLE_OUTCOMES } from "../engine/service.js";
import { Task } from "../engine/task.js";
import type { Checked } from "./store.js";

/** The most outcomes that the graph draws. */
export const MOST_DRAWN_OUTCOMES = 400;

export interface Unexpanded {
  model: { source: string };
  /** The id of the work that the formulas belong to. */
  id: string;
}

export function expansionTask(engine: Engine): Task<Unexpanded, Checked | Fault[]> {
  return new Task(engine, async (solver, { model: { source } }) => {
    const expansion = await solver.expand(MOST_DRAWN_OUTCOMES);
    if (Array.isArray(expansion)) return expansion;
    const { outline, text } = expansion;
    // As a file, a large model goes to one worker alone, and so is in memory once.
    const isLarge = outline.outcomeCount > MOST_EDITABLE_OUTCOMES;
    const formulas = JSON.parse(source);
    return {
      ...outline,
      source: isLarge
        ? { file: new Blob([source]), options: { discount: outline.discount } }
        : source,
      formulas,
      table: text && JSON.parse(text),
    };
  });
}
