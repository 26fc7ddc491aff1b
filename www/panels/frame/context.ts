// How a panel reaches its lab, and asks the workers for what it shows.

import { createContext } from "preact";
import { useContext, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { type About, type Computation, Task } from "../../engine/task.js";
import { isKnown } from "../../experiment/schedule.js";
import type { Session } from "../../experiment/session.js";

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}

/**
 * Does `work` again whenever a field of `input` changes. `work` must depend on nothing else.
 * With `keep`, the last answer stays while there is no input, and is stale.
 */
export function useTask<Input extends About, Output>(
  input: Input | undefined,
  work: Computation<Input, Output>,
  { keep = false } = {},
): Task<Input, Output> {
  const { engine } = useSession();
  const task = useMemo(() => new Task(engine, work), [engine]);
  useLayoutEffect(() => {
    task.request(input, keep);
  });
  useLayoutEffect(() => () => task.request(undefined), [task]);
  return task;
}

/** The earlier value, for as long as the new one is `alike`. By default, alike as JSON. */
export function useSteady<Value>(
  value: Value,
  alike = (old: Value, next: Value): boolean => JSON.stringify(old) === JSON.stringify(next),
): Value {
  const kept = useRef(value);
  if (kept.current !== value && !alike(kept.current, value)) kept.current = value;
  return kept.current;
}

/** The state that is selected, or else the first with a choice to make. */
export function useSelectedState(): string | undefined {
  const { view, results } = useSession();
  const model = results.problem.value?.model;
  const { state } = view.value;
  return useMemo(() => {
    if (!model || (state !== undefined && model.states.includes(state))) return model && state;
    const choosing = model.uniform.findIndex(
      (row, at) => row.filter(Boolean).length > 1 && isKnown(model, at, 0),
    );
    return model.states[Math.max(choosing, 0)];
  }, [model, state]);
}
