// The page: the full lab, a lab in a frame, or the lessons.

import { type JSX, render } from "preact";
import { init } from "../api/init.js";
import { EmbeddedLab } from "../panels/embedded.js";
import { Surround } from "../panels/frame/surround.js";
import { Lab } from "../panels/lab.js";
import { adoptStyles } from "../styles/index.js";
import lessonStyle from "../styles/lesson.css";
import pageStyle from "../styles/page.css";
import proseStyle from "../styles/prose.css";
import { Button } from "../widgets/buttons.js";
import { presenting, scheme, toggleScheme } from "./appearance.js";
import { Course, ownLesson } from "./course.js";
import { addressed, followAddress, pageLab } from "./navigation.js";
import { isCourse, isFramed, pageAddress } from "./route.js";
import { Workbench } from "./workbench.js";

function Page(): JSX.Element | null {
  const keeper = pageLab.value;
  // The lab is replaced a moment after the address has moved into a frame or out of one.
  if (!keeper || isFramed.value !== (keeper.place !== undefined)) return null;
  const { session } = keeper;
  const look = `page ${presenting.value ? "presenting" : ""}`;
  if (isFramed.value) {
    return (
      <Surround {...{ session, scheme }} class={`${look} framed`}>
        <main>
          <h1 class="unseen">riskgrad</h1>
          <EmbeddedLab key={keeper.place} page={pageAddress()} original={addressed} />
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
        {!isCourse.value && <Workbench keeper={keeper} />}
        <span class="row roomy">
          <Button
            look="quiet"
            icon="moon"
            label="Dark colours"
            pressed={scheme.value === "dark"}
            onClick={toggleScheme}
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

adoptStyles(document, pageStyle, proseStyle, lessonStyle);
const root = document.body.appendChild(document.createElement("div"));
init().then(
  () => {
    followAddress();
    render(<Page />, root);
  },
  (error: Error) => {
    root.textContent = `riskgrad cannot start WebAssembly here: ${error.message}. A content security policy must allow 'wasm-unsafe-eval'.`;
  },
);
