// The page: the full lab, a lab in a frame, or the lessons.

import { computed, effect, signal, untracked } from "@preact/signals";
import { type JSX, render } from "preact";
import { init } from "../api/init.js";
import { fromPreset } from "../experiment/presets.js";
import { Session } from "../experiment/session.js";
import { EmbeddedLab } from "../panels/embedded.js";
import { Surround } from "../panels/frame/surround.js";
import { Lab } from "../panels/lab.js";
import { requested } from "../panels/request.js";
import { adoptStyles } from "../styles/index.js";
import lessonStyle from "../styles/lesson.css";
import pageStyle from "../styles/page.css";
import proseStyle from "../styles/prose.css";
import { Button } from "../widgets/buttons.js";
import type { Scheme } from "../widgets/theme.js";
import { Course, ownLesson } from "./course.js";
import { keep, resumed } from "./keeper.js";
import { tryOpening } from "./open-menu.js";
import { pageAddress, route } from "./route.js";
import { Workbench } from "./workbench.js";

const darkness = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(darkness.matches);
darkness.addEventListener("change", () => (systemIsDark.value = darkness.matches));
const chosen = signal<Scheme>();
const scheme = computed((): Scheme => {
  const asked = chosen.value ?? route.value.get("theme");
  return asked === "dark" || (asked !== "light" && systemIsDark.value) ? "dark" : "light";
});
const presenting = signal(route.value.has("present"));
const isFramed = computed(() => route.value.has("panels"));
const isCourse = computed(
  () =>
    route.value.has("lesson") ||
    route.value.has("lessons") ||
    (ownLesson !== undefined && route.value.size === 0),
);

function Page({ session }: { session: Session }): JSX.Element {
  const look = `page ${presenting.value ? "presenting" : ""}`;
  if (isFramed.value) {
    return (
      <Surround {...{ session, scheme }} class={`${look} framed`}>
        <main>
          <h1 class="unseen">riskgrad</h1>
          <EmbeddedLab page={pageAddress()} />
        </main>
      </Surround>
    );
  }
  const Brand = isCourse.value ? "span" : "h1";
  return (
    <Surround {...{ session, scheme }} class={look}>
      <header class="top">
        <Brand class="brand">
          <svg class="mark" viewBox="0 0 24 24" aria-hidden="true">
            <path
              d="M2 15L13 5l9 16"
              fill="none"
              stroke="currentColor"
              stroke-width="2.2"
              stroke-linecap="round"
              stroke-linejoin="round"
            />
            <circle
              cx="7.5"
              cy="10"
              r="4"
              fill="var(--policy)"
              stroke="var(--page)"
              stroke-width="1.2"
            />
          </svg>
          riskgrad
        </Brand>
        <nav aria-label="Sections">
          <a href="#lab" aria-current={!isCourse.value && "page"}>
            Lab
          </a>
          <a href="#lessons" aria-current={isCourse.value && "page"}>
            {ownLesson ? "Lesson" : "Lessons"}
          </a>
        </nav>
        {!isCourse.value && <Workbench />}
        <span class="row roomy">
          <Button
            look="quiet"
            icon="moon"
            label="Dark colours"
            pressed={scheme.value === "dark"}
            onClick={() => (chosen.value = scheme.value === "dark" ? "light" : "dark")}
          />
          <Button
            look="quiet"
            icon="present"
            label="Large type, for presenting"
            pressed={presenting.value}
            onClick={() => (presenting.value = !presenting.value)}
          />
        </span>
      </header>
      <main>{isCourse.value ? <Course /> : <Lab arrangeable />}</main>
    </Surround>
  );
}

function start(): Session {
  const saved = isFramed.value ? undefined : resumed();
  const session = new Session(saved ?? fromPreset({}));
  let isFirst = true;
  effect(() => {
    const asked = route.value;
    untracked(() => {
      if (["experiment", "example", "panels"].some((field) => asked.has(field))) {
        tryOpening(session, "The link", () => requested((field) => asked.get(field)));
        if (isFirst && !saved) session.store.past.value = [];
      }
      session.player.pause();
      isFirst = false;
    });
  });
  if (!isFramed.value) keep(session, saved !== undefined && session.store.opened.value === 0);
  return session;
}

adoptStyles(document, pageStyle, proseStyle, lessonStyle);
const root = document.body.appendChild(document.createElement("div"));
init().then(
  () => render(<Page session={start()} />, root),
  (error: Error) => {
    root.textContent = `riskgrad cannot start WebAssembly here: ${error.message}. A content security policy must allow 'wasm-unsafe-eval'.`;
  },
);
