// One lesson on the page. Each of its labs starts when it comes near the screen.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Experiment } from "../experiment/document.js";
import { type Keeper, keepIn } from "../experiment/keeper.js";
import { Session } from "../experiment/session.js";
import { EmbeddedLab } from "../panels/embedded.js";
import { SessionContext } from "../panels/frame/context.js";
import { Check, FactsContext, Predict, Prose } from "./blocks.js";
import { Facts } from "./facts.js";
import { type Block, exercisesOf, type Lesson, type Part, predictionsOf } from "./lesson.js";
import { startOf } from "./work.js";

interface Live {
  keeper: Keeper;
  facts: Facts;
}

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
  const original = (): Experiment => startOf(lesson, lab);
  const section = useRef<HTMLDivElement>(null);
  const [{ session, facts }, setLive] = useState<{ session?: Session; facts?: Facts }>({});
  useLayoutEffect(() => {
    if (!section.current) return;
    let live: Promise<Live> | undefined;
    const start = async (): Promise<Live> => {
      const session = new Session(original());
      const keeper = await keepIn(JSON.stringify([lesson.title, lab, part.preset]), session);
      const facts = new Facts(session, part);
      setLive({ session, facts });
      return { keeper, facts };
    };
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.at(-1)?.isIntersecting) live ??= start();
        else void live?.then(({ keeper }) => keeper.session.player.pause());
      },
      { rootMargin: "600px" },
    );
    observer.observe(section.current);
    return () => {
      observer.disconnect();
      void live?.then(({ keeper, facts }) => {
        facts.close();
        keeper.close();
      });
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
                <EmbeddedLab {...{ page, original }} />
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
