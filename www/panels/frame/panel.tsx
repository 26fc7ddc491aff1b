// The card around each view, with its states: waiting, stale, failed.

import type { ReadonlySignal } from "@preact/signals";
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { Button } from "../../widgets/buttons.js";
import { count } from "../../widgets/format.js";
import { useSession } from "./context.js";

export interface Slot {
  id: string;
  title: string;
  wide?: boolean | undefined;
  onClose?: (() => void) | undefined;
}

export const SlotContext = createContext<Slot>({ id: "", title: "" });

export interface Status {
  busy: ReadonlySignal<boolean>;
  /** Takes the place of the panel's contents. */
  error?: ReadonlySignal<string | undefined>;
  stop?(): void;
}

interface Props {
  /** Follows the title. */
  subject?: string | undefined;
  tools?: ComponentChildren;
  /** The work that the panel waits for. */
  tasks?: Status[];
  /** Whether it shows the draft itself, which is never stale. */
  isEditor?: boolean;
  /** Offers to stop the work, which may be long. */
  stoppable?: boolean;
  children?: ComponentChildren;
}

export function Panel({
  subject,
  tools,
  tasks = [],
  isEditor,
  stoppable,
  children,
}: Props): JSX.Element {
  const { id, title, wide, onClose } = useContext(SlotContext);
  const stale = useSession().store.faults.value.length > 0 && !isEditor;
  const busy = tasks.some((task) => task.busy.value);
  const error = tasks.map((task) => task.error?.value).find(Boolean);
  const stop = (): void => {
    for (const task of tasks) task.stop?.();
  };
  return (
    <section
      class={`panel ${wide ? "wide" : ""} ${stale ? "stale" : ""}`}
      data-panel={id}
      aria-label={title}
      aria-busy={busy}
    >
      <header>
        <h2>
          {title}
          {subject !== undefined && <span> {subject}</span>}
        </h2>
        {stale && (
          <span class="badge" title="The model has a fault, so this is its last valid result.">
            Stale
          </span>
        )}
        {stoppable && busy && (
          <Button look="quiet" onClick={stop}>
            Stop
          </Button>
        )}
        {tools}
        {onClose && <Button look="quiet" icon="close" label={`Close ${title}`} onClick={onClose} />}
      </header>
      <div class="body">
        {error ? (
          <p class="empty error">{error}</p>
        ) : (
          children || <p class="empty">{busy ? "Working…" : "Nothing to show yet."}</p>
        )}
      </div>
    </section>
  );
}

/** Holds back a costly panel, on a model with more than `most` outcomes, until it is asked for. */
export function OnDemand({
  most,
  children,
}: {
  most: number;
  children: ComponentChildren;
}): ComponentChildren {
  const { results, store } = useSession();
  const [allowed, allow] = useState<number>();
  const size = results.problem.value?.model.outcomeCount ?? 0;
  if (size <= most || allowed === store.opened.value) return children;
  return (
    <Panel>
      <div class="empty">
        <p>With {count(size, "outcome")}, this view may take a while.</p>
        <Button onClick={() => allow(store.opened.value)}>Compute it</Button>
      </div>
    </Panel>
  );
}

/** A headline number. */
export function Figure({
  name,
  colour = "ink",
  children,
}: {
  name: string;
  colour?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <span class="figure">
      <span class="caption">{name}</span>
      <output aria-label={name} aria-live="off" style={{ color: `var(--${colour})` }}>
        {children}
      </output>
    </span>
  );
}
