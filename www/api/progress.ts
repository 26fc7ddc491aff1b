// A caller's progress callback, which cannot travel with the other options as JSON.

import { json } from "./bindings.js";
import { mismatch } from "./error.js";

export interface Watched {
  /**
   * Is told the error that remains, at the start of each round. It need not fall every time, and is
   * infinite while no bound is known. If the callback throws, it is not called again, and `solve` throws the same once it has finished.
   */
  onProgress?: ((error: number) => void) | undefined;
}

/** Makes `call` with the other options as JSON, and with a callback that never throws into the core. */
export function watching<Output>(
  options: Watched,
  call: (options: string, report?: (error: number) => void) => Output,
): Output {
  if (options?.onProgress === undefined) return call(json(options));
  const { onProgress, ...others } = options;
  if (typeof onProgress !== "function")
    throw mismatch("onProgress", "a function", onProgress, json(onProgress));
  const thrown: unknown[] = [];
  const output = call(json(others), (error) => {
    try {
      if (thrown.length === 0) onProgress(error);
    } catch (cause) {
      thrown.push(cause);
    }
  });
  if (thrown.length > 0) throw thrown[0];
  return output;
}
