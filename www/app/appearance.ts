// The page's colours and size of type. A choice of colours is remembered in this browser.

import { computed, signal } from "@preact/signals";
import type { Scheme } from "../widgets/theme.js";
import { route } from "./route.js";

const KEY = "riskgrad:theme";

/** Where storage is blocked, a choice lasts until the page closes. */
function inStorage<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const darkness = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(darkness.matches);
darkness.addEventListener("change", () => (systemIsDark.value = darkness.matches));
const remembered = inStorage(() => localStorage.getItem(KEY));
const chosen = signal<Scheme>();

export const scheme = computed((): Scheme => {
  const asked = chosen.value ?? route.value.get("theme") ?? remembered;
  return asked === "dark" || (asked !== "light" && systemIsDark.value) ? "dark" : "light";
});

export function toggleScheme(): void {
  const next = scheme.value === "dark" ? "light" : "dark";
  chosen.value = next;
  inStorage(() => localStorage.setItem(KEY, next));
}

export const presenting = signal(false);

route.subscribe((asked) => {
  if (asked.has("present")) presenting.value = true;
});
