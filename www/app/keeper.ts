// Keeps the lab's work: it autosaves, and after a reload carries on where the tab left off.

import { effect } from "@preact/signals";
import { Autosave, readSlot } from "../experiment/autosave.js";
import type { Experiment } from "../experiment/document.js";
import type { Session } from "../experiment/session.js";

const DELAY = 400;

/** The slot that this entry of the tab's history was saving to. */
function slotOfTab(): string | undefined {
  return history.state?.slot;
}

export function resumed(): Experiment | undefined {
  try {
    const slot = slotOfTab();
    return slot ? readSlot(slot) : undefined;
  } catch {
    return undefined;
  }
}

/** Whatever is opened gets a slot of its own at its first change, so opening overwrites nothing. */
export function keep(session: Session, isResumed: boolean): void {
  const { store } = session;
  const autosave = new Autosave();
  if (isResumed) autosave.adopt(slotOfTab());
  let [opened, untouched] = [store.opened.peek(), store.work.peek()];
  let [pending, timer, warned]: [Experiment | undefined, number, boolean] = [undefined, 0, false];

  const flush = (): void => {
    clearTimeout(timer);
    const experiment = pending;
    [pending, timer] = [undefined, 0];
    if (!experiment) return;
    try {
      const slot = autosave.save(experiment);
      // Once it is changed, the work is no longer the link that it came from.
      const address = /[#&](experiment|example)=/.test(location.hash)
        ? location.href.replace(/#.*/, "")
        : undefined;
      if (slot !== slotOfTab() || address) history.replaceState({ slot }, "", address);
      session.dismiss("storage");
      warned = false;
    } catch (error) {
      const cause = (error as Error).name === "QuotaExceededError" ? "is full" : "is blocked";
      const text = `This browser's storage ${cause}, so your work is not being autosaved. Keep it with Export or Share.`;
      if (!warned) session.tell({ topic: "storage", text });
      warned = true;
    }
  };
  effect(() => {
    const [work, experiment] = [store.work.value, session.document.value];
    if (store.opened.value !== opened) {
      flush();
      autosave.adopt();
      opened = store.opened.value;
    }
    if (work.model === untouched.model && work.runs === untouched.runs && !slotOfTab()) return;
    untouched = work;
    pending = experiment;
    timer ||= window.setTimeout(flush, DELAY);
  });
  addEventListener("pagehide", flush);
  document.addEventListener("visibilitychange", flush);
}
