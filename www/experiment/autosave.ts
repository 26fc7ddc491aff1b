// Autosaves in the browser's storage. Each piece of work has its own slot, and a tab writes only
// to a slot that still holds what the tab last saw there. So no link or tab overwrites another's work.

import { type Experiment, readExperiment, writeExperiment } from "./document.js";

const PREFIX = "riskgrad:autosave:";

export interface Slot {
  key: string;
  name: string;
  /** Milliseconds since 1970. */
  saved: number;
}

/** A slot holds one line of JSON about itself, and then the experiment. */
function split(key: string): [string, string] {
  const stored = localStorage.getItem(key) ?? "";
  const end = stored.indexOf("\n");
  return [stored.slice(0, end), stored.slice(end + 1)];
}

/** Newest first. Empty if storage is blocked. */
export function listSlots(): Slot[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map(describe).sort((a, b) => b.saved - a.saved);
  } catch {
    return [];
  }
}

function describe(key: string): Slot {
  try {
    const { name, saved } = JSON.parse(split(key)[0]);
    return { key, name: String(name), saved: Number(saved) };
  } catch {
    return { key, name: "Damaged autosave", saved: 0 };
  }
}

export function readSlot(key: string): ReturnType<typeof readExperiment> {
  return readExperiment(split(key)[1]);
}

export function deleteSlot(key: string): void {
  localStorage.removeItem(key);
}

export class Autosave {
  #key: string | undefined;
  #seen: string | null = null;

  /** Carries on in the slot `key`, or without one takes a new slot at the next save. */
  adopt(key?: string): void {
    this.#key = key;
    this.#seen = key ? localStorage.getItem(key) : null;
  }

  /** Returns the slot's key. Throws if storage is blocked or full. */
  save(experiment: Experiment): string {
    if (!this.#key || localStorage.getItem(this.#key) !== this.#seen) {
      this.adopt(PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-"));
    }
    const about = JSON.stringify({ name: experiment.model.name ?? "Untitled", saved: Date.now() });
    const stored = `${about}\n${writeExperiment(experiment)}`;
    localStorage.setItem(this.#key as string, stored);
    this.#seen = stored;
    return this.#key as string;
  }
}
