// The page: the full lab, the examples, the lessons or the manual, or else a lab in a frame.

import { type JSX, render } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { init } from "../api/init.js";
import { EmbeddedLab } from "../panels/embedded.js";
import { Surround } from "../panels/frame/surround.js";
import { Lab } from "../panels/lab.js";
import galleryStyle from "../styles/gallery.css";
import { adoptStyles } from "../styles/index.js";
import lessonStyle from "../styles/lesson.css";
import manualStyle from "../styles/manual.css";
import pageStyle from "../styles/page.css";
import proseStyle from "../styles/prose.css";
import { presenting, scheme } from "./appearance.js";
import { Course } from "./course.js";
import { Gallery } from "./gallery/index.js";
import { Header } from "./header.js";
import { Help } from "./help.js";
import { addressed, followAddress, pageLab } from "./navigation.js";
import { isFramed, pageAddress, route, scrollToTop, section } from "./route.js";

function FullLab(): JSX.Element {
  useLayoutEffect(scrollToTop, [route.value]);
  return <Lab arrangeable />;
}

const CONTENTS = { lab: FullLab, examples: Gallery, lessons: Course, help: Help };

function Page(): JSX.Element | null {
  const keeper = pageLab.value;
  // The lab is replaced a moment after the address has moved into a frame or out of one.
  if (!keeper || isFramed.value !== (keeper.place !== undefined)) return null;
  const { session } = keeper;
  const look = `page ${presenting.value ? "presenting" : ""}`;
  if (isFramed.value) {
    return (
      <Surround
        {...{ session, scheme }}
        lessons={{ page: pageAddress(), target: "_blank" }}
        class={`${look} framed`}
      >
        <main>
          <h1 class="unseen">riskgrad</h1>
          <EmbeddedLab key={keeper.place} page={pageAddress()} original={addressed} />
        </main>
      </Surround>
    );
  }
  const Contents = CONTENTS[section.value];
  return (
    <Surround {...{ session, scheme }} lessons={{ page: "" }} class={look}>
      <Header keeper={keeper} />
      <main>
        <Contents />
      </main>
    </Surround>
  );
}

adoptStyles(document, pageStyle, proseStyle, lessonStyle, galleryStyle, manualStyle);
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
