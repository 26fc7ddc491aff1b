// What the address asks the page to show.

import { computed, signal } from "@preact/signals";
import { REQUEST_FIELDS } from "../panels/request.js";

/** Text that a saved page or a built lesson carries inside itself. */
export function carried<Cargo = string>(id: "fragment" | "lesson"): Cargo | undefined {
  const text = document.getElementById(`riskgrad-${id}`)?.textContent;
  return text ? JSON.parse(text) : undefined;
}

/**
 * The fields that choose the content. The others, such as the theme, only change its appearance.
 */
const DESTINATIONS = ["example", "experiment", "lab", "lesson", "lessons", "examples", "help"];
const FIELDS = [...DESTINATIONS, ...REQUEST_FIELDS, "theme", "present"];

/** A page with an embedded experiment or lesson shows that, unless the address asks for another. */
function read(): URLSearchParams {
  const asked = new URLSearchParams(location.hash.slice(1));
  if (DESTINATIONS.some((field) => asked.has(field))) return asked;
  const own = carried("fragment") ?? (document.getElementById("riskgrad-lesson") ? "lessons" : "");
  return new URLSearchParams([...new Map([...new URLSearchParams(own), ...asked])]);
}

export const route = signal(read());
export const isFramed = computed(() => route.value.has("panels"));

export type Section = "lab" | "examples" | "lessons" | "help";

export const section = computed((): Section => {
  if (isFramed.value) return "lab";
  if (route.value.has("lesson")) return "lessons";
  return (["lessons", "examples", "help"] as const).find((name) => route.value.has(name)) ?? "lab";
});

let address = location.href;

addEventListener("popstate", () => {
  const asked = new URLSearchParams(location.hash.slice(1));
  const isHeading = document.getElementById(location.hash.slice(1));
  if (isHeading || (location.hash && !FIELDS.some((field) => asked.has(field)))) {
    // This is a link within the page, which the browser scrolls to. A reload must keep the page.
    const page = address;
    setTimeout(() => history.replaceState(history.state, "", page));
    return;
  }
  address = location.href;
  route.value = read();
});

/** Takes the experiment out of the address, once the lab no longer shows it. */
export function dropRequest(): void {
  const kept = [...route.value].filter(([field]) => ["theme", "present"].includes(field));
  const fragment = ["lab", ...kept.map((pair) => new URLSearchParams([pair]))].join("&");
  history.replaceState(history.state, "", `${pageAddress()}#${fragment}`);
  address = location.href;
}

export function pageAddress(): string {
  return location.href.replace(/#.*/, "");
}

const firstRoute = route.peek();

/** Begins a page at its top. After a link in a tall frame, the page around the frame must scroll too. */
export function scrollToTop(): void {
  scrollTo(0, 0);
  if (route.peek() !== firstRoute && !isFramed.peek())
    document.querySelector(".top")?.scrollIntoView({ block: "nearest" });
}
