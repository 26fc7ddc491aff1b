// What the sweep varies: the objective's dial, or a parameter of the formulas that has a range.

import type { Objective } from "../../api/bindings.js";
import type { About } from "../../engine/task.js";
import type { Dial } from "../../experiment/catalogue.js";
import { numbersOf, rangeOf, setParameter, stepOf, withEntry } from "../../experiment/formulas.js";
import type { Options } from "../../widgets/buttons.js";
import { clamp, snap } from "../../widgets/format.js";
import { useSession, useSteady } from "../frame/context.js";
import { type Dialled, markAt, useDial } from "../frame/dial.js";

export type Span = [number, number];

/** The problem to sweep, which stays the same while only the swept parameter moves. */
export interface Swept extends About {
  objective: Objective;
  dial: Dial;
  span: Span;
  ofModel: boolean;
  whole: boolean;
}

export interface SweepAxis extends Pick<Dialled, "turn" | "mark"> {
  swept: Swept | undefined;
  /** Everything that can be swept, as `view.swept` names it. */
  options: Options<string | undefined>;
  setSpan(span: Span): void;
}

export function useSweepAxis(): SweepAxis {
  const session = useSession();
  const { family, ...ofObjective } = useDial();
  const [problem, view] = [session.results.problem.value, session.view.value];
  const formulas = problem?.model.formulas;
  const ranged = (formulas ? numbersOf(formulas.system) : []).filter(([, its]) => rangeOf(its));
  const [name = "", parameter] =
    ranged.find(([each]) => each === view.swept) ?? (family ? undefined : ranged[0]) ?? [];
  const range = parameter && rangeOf(parameter);
  const dial = useSteady<Dial | undefined>(
    range ? { name, label: name, span: range, bounds: range, open: [false, false] } : family?.dial,
  );
  // A parameter of the formulas may have the same name as one of the objective.
  const key = range ? `parameters.${name}` : (dial?.name ?? "");
  const typed = dial && view.sweep?.[key]?.map((end) => clamp(end, ...dial.bounds));
  const span = useSteady(typed && typed[0] !== typed[1] ? (typed as Span) : dial?.span);
  const system =
    formulas && span && withEntry(formulas.system, "parameters", name, { value: span[0] });
  const model = useSteady(range && { source: JSON.stringify({ ...formulas, system }) });
  const common = {
    options: [
      ...(family ? [[undefined, family.dial.label] as const] : []),
      ...ranged.map(([each]) => [each, each] as const),
    ],
    setSpan: (next: Span) => session.look({ sweep: { ...view.sweep, [key]: next } }),
  };
  if (!problem || !parameter || !model || !dial || !span) {
    const swept = family && span && { ...family, span, ofModel: false, whole: false };
    return { ...common, ...ofObjective, swept };
  }
  const step = stepOf(parameter);
  const whole = [step, ...dial.span].every(Number.isInteger);
  const turn = (to: number, gesture: unknown): void => {
    const value = clamp(snap(to, step), ...dial.bounds);
    session.editor.editSystem((old) => setParameter(old, name, value, true), gesture);
  };
  return {
    ...common,
    swept: { model, objective: problem.objective, dial, span, ofModel: true, whole },
    turn: session.isLocked("model") ? undefined : turn,
    mark: markAt(parameter.value),
  };
}
