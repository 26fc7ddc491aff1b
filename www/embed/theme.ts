// Whether the page around an element is light or dark.

import type { Scheme } from "../widgets/theme.js";

let probe: CanvasRenderingContext2D | null | undefined;

/** Light text means a dark page. The text's colour is inherited, so it reflects any way of theming. */
export function schemeAround(element: Element): Scheme {
  probe ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!probe) return "light";
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = getComputedStyle(element).color;
  probe.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = probe.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "dark" : "light";
}

/** Calls `listener` when the page's theme may have changed, until `signal` is aborted. */
export function watchTheme(element: Element, listener: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(listener);
  for (let above: Element | null = element; above; above = above.parentElement)
    observer.observe(above, { attributes: true });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener, { signal });
  // Some hosts swap a style sheet, or fade from one colour to the other.
  for (const type of ["load", "transitionend"])
    document.addEventListener(type, listener, { signal, capture: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
