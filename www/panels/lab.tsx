// A lab: the controls, any notices, and the panels that the experiment lists.

import type { ComponentChildren, JSX } from "preact";
import { useCallback, useErrorBoundary, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { entry, needsDiscount } from "../experiment/catalogue.js";
import { CRITERIA, hasBothCriteria } from "../experiment/criterion.js";
import { caveatOf, obstacleTo } from "../experiment/guarantee.js";
import type { Notice } from "../experiment/session.js";
import { inWords } from "../experiment/wording.js";
import { Button } from "../widgets/buttons.js";
import { SenseContext, useSense } from "../widgets/host.js";
import { Menu, MenuItem } from "../widgets/overlays.js";
import { Controls } from "./controls/bar.js";
import { EndlessNotice } from "./endless.js";
import { useSession } from "./frame/context.js";
import { OnDemand, Panel, SlotContext } from "./frame/panel.js";
import { OfferDiscount, OfferHorizon } from "./model/basics.js";
import { inSense, type Listing, NEEDS, PANELS, unmet } from "./registry.js";

const UNBOUNDED = "On this model, the whole episode's risk needs a horizon or a discount below 1.";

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
  const reason = unmet({ needs: ["algorithm"] }, session)
    ? `${entry("objectives", session.kind.value).label} moves in jumps, so it has no slope for an algorithm to follow. Its optimum and its landscape are still computed.`
    : session.results.isUnbounded.value
      ? UNBOUNDED.replace("On", "on")
      : inWords(failure ?? "");
  const text = `${isError ? "This run cannot start" : "Play is off"}: ${reason}`;
  const own: Notice[] = failure && !still ? [{ topic: "run", text, isError, lasts: true }] : [];
  const inaccuracy = session.results.inaccuracy.value;
  if (inaccuracy) own.push({ topic: "accuracy", text: inaccuracy, lasts: true });
  // The view of the data says it beside the guarantee itself.
  const caveat =
    !session.view.value.panels.includes("data") &&
    caveatOf(session.store.work.value.runs[0].objective, session.sense.value.words.cost);
  if (caveat) own.push({ topic: "caveat", text: caveat, lasts: true });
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
function Unsuited(listing: Listing): JSX.Element {
  const session = useSession();
  const need = unmet(listing, session) ?? "measure";
  const { words, offer } = NEEDS[need];
  const kind = session.kind.value;
  const needsStep = listing.needs?.includes("step");
  const keepsKind = need === "step" && hasBothCriteria({ kind });
  const label = entry("objectives", offer).label;
  return (
    <Panel>
      <div class="empty">
        <p>This view needs {words}.</p>
        <Button
          disabled={
            session.lockOn("objective") ||
            obstacleTo({ kind: offer }, session.results.problem.value?.model)
          }
          onClick={() =>
            session.chooseKind(keepsKind ? kind : offer, needsStep ? "step" : undefined)
          }
        >
          Switch to {keepsKind ? CRITERIA.step : label}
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

/** Stands in for a view of the total's risk, on a model whose totals the core cannot bound. */
function Unbounded(): JSX.Element {
  return (
    <Panel>
      <div class="empty">
        <p>{UNBOUNDED}</p>
        <div class="row">
          <OfferHorizon />
          <OfferDiscount />
        </div>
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
  const isUnbounded = listing.id !== "model" && session.results.isUnbounded.value;
  const Contents = unmet(listing, session)
    ? Unsuited
    : lacksDiscount
      ? Undiscounted
      : isUnbounded
        ? Unbounded
        : Guarded;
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
  const others = PANELS.filter((listing) => !unmet(listing, session) && !shown.includes(listing));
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
