// The lessons: their list, or one of them. A page built by `riskgrad lesson` has its own instead.

import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { Prose } from "../lessons/blocks.js";
import type { Lesson } from "../lessons/lesson.js";
import { lessonName } from "../lessons/numbers.js";
import risk from "../lessons/texts/1-risk.md";
import nested from "../lessons/texts/2-nested.md";
import memory from "../lessons/texts/3-memory.md";
import landscape from "../lessons/texts/4-landscape.md";
import certificate from "../lessons/texts/5-certificate.md";
import samples from "../lessons/texts/6-samples.md";
import cliffwalk from "../lessons/texts/7-cliffwalk.md";
import robust from "../lessons/texts/8-robust.md";
import bridge from "../lessons/texts/9-bridge.md";
import data from "../lessons/texts/10-data.md";
import { LessonView } from "../lessons/view.js";
import { carried, pageAddress, route } from "./route.js";

/** The names are written in links, so they never change. */
const LESSONS = Object.entries({
  risk,
  nested,
  memory,
  landscape,
  certificate,
  samples,
  cliffwalk,
  robust,
  bridge,
  data,
});

export const ownLesson = carried<Lesson>("lesson");

function Contents(): JSX.Element {
  return (
    <>
      <h1>Lessons</h1>
      <p class="lead">
        Ten short lessons for anyone who knows MDPs and is new to risk. Each asks you to predict,
        lets you try, and ends with an exercise.
      </p>
      <ol class="contents">
        {LESSONS.map(([name, { title, summary }]) => (
          <li key={name}>
            <a href={`#lesson=${name}`}>{title}</a>
            <Prose html={summary} />
          </li>
        ))}
      </ol>
    </>
  );
}

function Neighbour({ at, label }: { at: number; label: string }): JSX.Element {
  const [name, lesson] = LESSONS[at] ?? [];
  return (
    <a href={name ? `#lesson=${name}` : "#lessons"}>
      <small>{label}</small>
      {lesson?.title ?? "All lessons"}
    </a>
  );
}

export function Course(): JSX.Element {
  const asked = route.value.get("lesson");
  const at = LESSONS.findIndex(([name]) => name === lessonName(asked ?? ""));
  const lesson = LESSONS[at]?.[1] ?? ownLesson;
  useLayoutEffect(() => {
    scrollTo(0, 0);
    document.title = `${lesson?.title ?? "Lessons"} · riskgrad`;
    return () => {
      document.title = "riskgrad";
    };
  }, [lesson]);
  return (
    <article class="lesson" key={at}>
      {at >= 0 && (
        <p class="kicker">
          Lesson {at + 1} of {LESSONS.length}
        </p>
      )}
      {lesson ? <LessonView lesson={lesson} page={pageAddress()} /> : <Contents />}
      {at >= 0 && (
        <nav class="onward" aria-label="Lessons">
          <Neighbour at={at - 1} label="Back" />
          <Neighbour at={at + 1} label="Next" />
        </nav>
      )}
    </article>
  );
}
