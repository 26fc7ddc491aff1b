// What each kind of objective can do, as the core's catalogue lists it.

import { type Capability, catalogue } from "./bindings.js";

let listed: Map<string, Capability[]> | undefined;

/** Whether an objective has `capability`. One of an unknown kind has none. */
export function can(objective: { kind: string } | undefined, capability: Capability): boolean {
  listed ??= new Map(catalogue().capabilities);
  return listed.get(objective?.kind ?? "")?.includes(capability) ?? false;
}
