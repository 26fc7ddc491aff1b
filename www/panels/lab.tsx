// A lab: the controls, any notices, and the panels that the experiment lists.

import type { ComponentChildren, JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useMemo } from "preact/hooks";
import type { Notice } from "../experiment/session.js";
import { Button } from "../widgets/buttons.js";
import { Controls } from "./controls/bar.js";
import { useSession } from "./frame/context.js";
import { OnDemand, Panel, SlotContext } from "./frame/panel.js";
import { applies, type Listing, PANELS } from "./registry.js";

function Notices(): JSX.Element {
  const session = useSession();
  const failure = session.results.training.error.value;
  const own: Notice[] = failure
    ? [{ topic: "", text: `This run cannot start: ${failure}`, isError: true }]
    : [];
  return (
    <div class="notices">
      {[...own, ...session.notices.value].map(({ topic, text, isError, action }) => (
        <div
          key={topic}
          class={isError ? "notice error" : "notice"}
          role={isError ? "alert" : "status"}
        >
          <span>{text}</span>
          {action && <Button onClick={action.act}>{action.label}</Button>}
          {topic && !action && (
            <Button
              look="quiet"
              icon="close"
              label="Dismiss"
              onClick={() => session.dismiss(topic)}
            />
          )}
        </div>
      ))}
    </div>
  );
}

/** A panel that fails takes nothing else with it, and is tried again after the next change. */
function Guarded({ View, costlyAbove = Infinity }: Listing): JSX.Element {
  const [error, retry] = useErrorBoundary((cause) => console.error(cause));
  const { store } = useSession();
  useLayoutEffect(() => {
    const failed = store.work.peek();
    return error ? store.work.subscribe((work) => work !== failed && retry()) : undefined;
  }, [error]);
  if (!error)
    return (
      <OnDemand most={costlyAbove}>
        <View />
      </OnDemand>
    );
  return (
    <Panel>
      <p class="empty error">This view failed: {error.message}</p>
    </Panel>
  );
}

function Placed({ listing, closable }: { listing: Listing; closable: boolean }): JSX.Element {
  const session = useSession();
  const slot = useMemo(() => {
    const close = (): void =>
      session.look({ panels: session.view.peek().panels.filter((id) => id !== listing.id) });
    return { ...listing, onClose: closable ? close : undefined };
  }, [session, listing, closable]);
  return (
    <SlotContext.Provider value={slot}>
      <Guarded {...listing} />
    </SlotContext.Provider>
  );
}

function Panels({ arrangeable }: { arrangeable: boolean }): JSX.Element {
  const session = useSession();
  const { panels } = session.view.value;
  const suited = PANELS.filter((listing) => applies(listing, session));
  const shown = [...new Set(panels)].flatMap((id) => suited.filter((listing) => listing.id === id));
  const others = suited.filter((listing) => !shown.includes(listing));
  return (
    <>
      <div class="panels" key={session.store.opened.value}>
        {shown.map((listing) => (
          <Placed key={listing.id} listing={listing} closable={arrangeable} />
        ))}
      </div>
      {arrangeable && others.length > 0 && (
        <nav class="more" aria-label="Add a view">
          <span class="caption">Add a view</span>
          {others.map(({ id, title, summary }) => (
            <Button
              key={id}
              look="chip"
              title={summary}
              onClick={() => session.look({ panels: [...panels, id] })}
            >
              {title}
            </Button>
          ))}
        </nav>
      )}
    </>
  );
}

/** `children` go at the end of the controls. */
export function Lab({
  arrangeable = false,
  children,
}: {
  arrangeable?: boolean;
  children?: ComponentChildren;
}): JSX.Element {
  const { panels } = useSession().view.value;
  const still =
    !arrangeable && PANELS.every((listing) => listing.still || !panels.includes(listing.id));
  return (
    <div class="lab">
      <Controls still={still}>{children}</Controls>
      <Notices />
      <Panels arrangeable={arrangeable} />
    </div>
  );
}
