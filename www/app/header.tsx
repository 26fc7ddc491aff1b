// The bar at the top of the page: its sections, the lab's tools and the appearance.

import type { JSX } from "preact";
import type { Keeper } from "../experiment/keeper.js";
import { Check } from "../widgets/fields.js";
import { Menu } from "../widgets/overlays.js";
import { presenting, scheme, toggleScheme } from "./appearance.js";
import { ownLesson } from "./course.js";
import { type Section, section } from "./route.js";
import { Workbench } from "./workbench.js";

const SECTIONS: Record<Section, string> = {
  lab: "Lab",
  examples: "Examples",
  lessons: ownLesson ? "Lesson" : "Lessons",
  help: "Help",
};

function Mark(): JSX.Element {
  return (
    <svg class="mark" viewBox="0 0 24 24" aria-hidden="true">
      <path
        d="M2 15L13 5l9 16"
        fill="none"
        stroke="currentColor"
        stroke-width="2.2"
        stroke-linecap="round"
        stroke-linejoin="round"
      />
      <circle cx="7.5" cy="10" r="4" fill="var(--policy)" stroke="var(--page)" stroke-width="1.2" />
    </svg>
  );
}

export function Header({ keeper }: { keeper: Keeper }): JSX.Element {
  const isLab = section.value === "lab";
  // The other sections have a title of their own.
  const Brand = isLab ? "h1" : "span";
  return (
    <header class="top">
      <Brand class="brand">
        <Mark />
        riskgrad
      </Brand>
      <nav aria-label="Sections">
        {Object.entries(SECTIONS).map(([name, title]) => (
          <a key={name} href={`#${name}`} aria-current={section.value === name && "page"}>
            {title}
          </a>
        ))}
      </nav>
      {isLab && <Workbench keeper={keeper} />}
      <span class="row roomy">
        <Menu label="Appearance" icon="moon">
          <div class="form">
            <Check checked={scheme.value === "dark"} onChange={toggleScheme}>
              Dark colours
            </Check>
            <Check checked={presenting.value} onChange={(on) => (presenting.value = on)}>
              Large type, for presenting
            </Check>
          </div>
        </Menu>
      </span>
    </header>
  );
}
