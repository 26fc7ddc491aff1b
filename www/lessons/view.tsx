// One lesson on the page. Each of its labs starts when it comes near the screen.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Session } from "../experiment/session.js";
import { EmbeddedLab } from "../panels/embedded.js";
import { SessionContext } from "../panels/frame/context.js";
import { Button } from "../widgets/buttons.js";
import { Check, FactsContext, Predict, Prose } from "./blocks.js";
import { Facts } from "./facts.js";
import { type Block, exercisesOf, type Lesson, type Part, predictionsOf } from "./lesson.js";
import { startOf } from "./work.js";

/** A lesson without a lab has a session all the same, to hold its answers. */
function Stretch({
  lesson,
  lab,
  page,
}: {
  lesson: Lesson;
  lab: number;
  page: string;
}): JSX.Element {
  const part = lesson.parts[lab] as Part;
  const section = useRef<HTMLDivElement>(null);
  const [{ session, facts }, setLive] = useState<{ session?: Session; facts?: Facts }>({});
  useLayoutEffect(() => {
    if (!section.current) return;
    let live: { session: Session; facts: Facts } | undefined;
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.at(-1)?.isIntersecting) return live?.session.player.pause();
        if (live) return;
        const session = new Session(startOf(lesson, lab));
        live = { session, facts: new Facts(session, part) };
        setLive(live);
      },
      { rootMargin: "600px" },
    );
    observer.observe(section.current);
    return () => {
      observer.disconnect();
      live?.facts.close();
      live?.session.close();
    };
  }, [part]);

  const view = (block: Block): JSX.Element => {
    switch (block.type) {
      case "text":
        return <Prose html={block.html} />;
      case "predict":
        return <Predict {...block} at={predictionsOf(part).indexOf(block)} />;
      case "exercise":
        return <Check {...block} at={exercisesOf(part).indexOf(block)} />;
      case "lab":
        return (
          <div class="exhibit">
            {session && (
              <SessionContext.Provider value={session}>
                <EmbeddedLab page={page}>
                  <Button look="quiet" onClick={() => session.open(startOf(lesson, lab))}>
                    Start over
                  </Button>
                </EmbeddedLab>
              </SessionContext.Provider>
            )}
            {facts?.error.value && (
              <p class="notice error" role="alert">
                {facts.error.value}
              </p>
            )}
          </div>
        );
    }
  };
  return (
    <div class="stretch" ref={section}>
      <FactsContext.Provider value={facts}>{part.blocks.map(view)}</FactsContext.Provider>
    </div>
  );
}

/** `page` is the address of the full lab, for the links that readers hand in. */
export function LessonView({ lesson, page }: { lesson: Lesson; page: string }): JSX.Element {
  return (
    <>
      <h1 dangerouslySetInnerHTML={{ __html: lesson.heading }} />
      {lesson.parts.map((_, lab) => (
        <Stretch key={lab} {...{ lesson, lab, page }} />
      ))}
    </>
  );
}
