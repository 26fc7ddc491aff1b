// What the widgets need from the lab around them.

import type { ReadonlySignal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Scheme } from "./theme.js";

export interface Host {
  scheme: ReadonlySignal<Scheme>;
  /** Hands a file to the user. */
  deliver(name: string, contents: Blob): void;
}

export const HostContext = createContext<Host | undefined>(undefined);

export function useHost(): Host {
  return useContext(HostContext) as Host;
}

/** Whether the page is in a sandboxed frame, which has no storage and may not download. */
export function isSandboxed(): boolean {
  try {
    return !localStorage;
  } catch {
    return window !== window.top;
  }
}
