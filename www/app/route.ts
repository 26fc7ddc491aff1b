// What the address asks the page to show.

import { signal } from "@preact/signals";

/** Text that a saved page or a built lesson carries inside itself. */
export function carried<Cargo = string>(id: "fragment" | "lesson"): Cargo | undefined {
  const text = document.getElementById(`riskgrad-${id}`)?.textContent;
  return text ? JSON.parse(text) : undefined;
}

const read = (): URLSearchParams =>
  new URLSearchParams(location.hash.slice(1) || carried("fragment"));

export const route = signal(read());

addEventListener("hashchange", () => {
  route.value = read();
});

export function pageAddress(): string {
  return location.href.replace(/#.*/, "");
}
