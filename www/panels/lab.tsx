// A lab: the controls, any notices, and the panels that the experiment lists.

import type { ComponentChildren, JSX } from "preact";
import { useCallback, useErrorBoundary, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { entry, needsDiscount } from "../experiment/catalogue.js";
import type { Notice } from "../experiment/session.js";
import { inWords } from "../experiment/wording.js";
import { Button } from "../widgets/buttons.js";
import { SenseContext, useSense } from "../widgets/host.js";
import { Menu, MenuItem } from "../widgets/overlays.js";
import { Controls } from "./controls/bar.js";
import { EndlessNotice } from "./endless.js";
import { useSession } from "./frame/context.js";
import { OnDemand, Panel, SlotContext } from "./frame/panel.js";
import { OfferDiscount } from "./model/basics.js";
import { applies, inSense, type Listing, NEEDS, PANELS } from "./registry.js";

/** A few answers are buttons, and more are a menu. */
function Answers({ answers }: { answers: NonNullable<Notice["answers"]> }): JSX.Element {
  const Item = answers.length > 3 ? MenuItem : Button;
  const items = answers.map(({ label, act }) => (
    <Item key={label} onClick={act}>
      {label}
    </Item>
  ));
  return Item === Button ? <div class="row">{items}</div> : <Menu label="Choose">{items}</Menu>;
}

function Notices({ still }: { still: boolean }): JSX.Element {
  const session = useSession();
  const failure = session.results.training.error.value;
  // An algorithm that cannot start is no error until it is played, since the objective is still
  // solved and drawn.
  const isError = session.store.work.value.runs[0].iterations > 0;
  const text = `${isError ? "This run cannot start" : "Play is off"}: ${inWords(failure ?? "")}`;
  const own: Notice[] = failure && !still ? [{ topic: "run", text, isError, lasts: true }] : [];
  const inaccuracy = session.results.inaccuracy.value;
  if (inaccuracy) own.push({ topic: "accuracy", text: inaccuracy, lasts: true });
  return (
    <div class="notices">
      <EndlessNotice still={still} />
      {[...own, ...session.notices.value].map(
        ({ topic, text, isError, action, answers, lasts }) => (
          <div
            key={topic}
            class={isError ? "notice error" : answers ? "notice offering" : "notice"}
            role={isError ? "alert" : "status"}
          >
            <span>{text}</span>
            {action && <Button onClick={action.act}>{action.label}</Button>}
            {answers && <Answers answers={answers} />}
            {!lasts && (
              <Button
                look="quiet"
                icon="close"
                label="Dismiss"
                onClick={() => session.dismiss(topic)}
              />
            )}
          </div>
        ),
      )}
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

/** Stands in for a view that needs something that the objective cannot do. */
function Unsuited({ needs = "measure" }: Listing): JSX.Element {
  const session = useSession();
  const { words, offer } = NEEDS[needs];
  const { name, label } = entry("objectives", offer);
  return (
    <Panel>
      <div class="empty">
        <p>This view needs {words}.</p>
        <Button disabled={session.lockOn("objective")} onClick={() => session.chooseKind(name)}>
          Switch to {label}
        </Button>
      </div>
    </Panel>
  );
}

function Undiscounted(): JSX.Element {
  return (
    <Panel>
      <div class="empty">
        <p>This view needs a discount below 1, and no horizon.</p>
        <OfferDiscount />
      </div>
    </Panel>
  );
}

function Placed({
  listing,
  onToggle,
}: {
  listing: Listing;
  onToggle?: (id: string) => void;
}): JSX.Element {
  const title = inSense(listing.title, useSense());
  const slot = useMemo(
    () => ({ ...listing, title, onClose: onToggle && (() => onToggle(listing.id)) }),
    [listing, title, onToggle],
  );
  const session = useSession();
  const lacksDiscount =
    listing.method && needsDiscount(listing.method) && !session.results.isDiscounted.value;
  const Contents = applies(listing, session) ? (lacksDiscount ? Undiscounted : Guarded) : Unsuited;
  return (
    <SlotContext.Provider value={slot}>
      <Contents {...listing} />
    </SlotContext.Provider>
  );
}

function Panels({ arrangeable }: { arrangeable: boolean }): JSX.Element {
  const session = useSession();
  const sense = useSense();
  const { panels } = session.view.value;
  const shown = [...new Set(panels)].flatMap((id) => PANELS.filter((listing) => listing.id === id));
  const others = PANELS.filter((listing) => applies(listing, session) && !shown.includes(listing));
  // The button that adds or closes a view goes away, so the focus moves to what takes its place.
  const [box, toggled] = [useRef<HTMLDivElement>(null), useRef<string>(undefined)];
  useLayoutEffect(() => {
    if (toggled.current === undefined) return;
    const find = (selector: string) =>
      box.current?.parentElement?.querySelector<HTMLElement>(selector);
    const added = find(`[data-panel="${toggled.current}"]`);
    (added ?? find(".more button"))?.focus({ preventScroll: !added });
    toggled.current = undefined;
  }, [panels]);
  const toggle = useCallback(
    (id: string): void => {
      const old = session.view.peek().panels;
      toggled.current = id;
      session.look({ panels: old.includes(id) ? old.filter((each) => each !== id) : [...old, id] });
    },
    [session],
  );
  return (
    <>
      <div class="panels" ref={box} key={session.store.opened.value}>
        {shown.map((listing) => (
          <Placed key={listing.id} listing={listing} onToggle={arrangeable ? toggle : undefined} />
        ))}
      </div>
      {arrangeable && others.length > 0 && (
        <nav class="more" aria-label="Add a view">
          <span class="caption">Add a view</span>
          {others.map(({ id, title, summary }) => (
            <Button key={id} look="chip" title={inSense(summary, sense)} onClick={() => toggle(id)}>
              {inSense(title, sense)}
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
  const { view, sense } = useSession();
  const { panels } = view.value;
  const still =
    !arrangeable && PANELS.every((listing) => listing.still || !panels.includes(listing.id));
  return (
    <div class="lab">
      <SenseContext.Provider value={sense.value}>
        <Controls still={still} hasSwitch={arrangeable}>
          {children}
        </Controls>
        <Notices still={still} />
        <Panels arrangeable={arrangeable} />
      </SenseContext.Provider>
    </div>
  );
}
