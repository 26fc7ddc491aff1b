// Tells a lab whether the pointer holds something that can be dragged.

import { useLayoutEffect } from "preact/hooks";
import { useSession } from "./context.js";

const isDraggable = (target: EventTarget): boolean =>
  target instanceof Element && target.matches(".stage, .slider, .draggable");

export function useWatchedDrags(): void {
  const { isDragging } = useSession().player;
  useLayoutEffect(() => {
    const listening = new AbortController();
    const note = (event: Event): void => {
      isDragging.value = event.type === "pointerdown" && event.composedPath().some(isDraggable);
    };
    for (const type of ["pointerdown", "pointerup", "pointercancel"])
      addEventListener(type, note, { capture: true, signal: listening.signal });
    return () => {
      listening.abort();
      isDragging.value = false;
    };
  }, [isDragging]);
}
