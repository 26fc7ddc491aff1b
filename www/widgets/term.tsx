// A word that explains itself when it is hovered over, tapped or pressed with a key.

import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Definition, GLOSSARY, SPELLINGS, type TermName } from "./glossary.js";
import { useHost } from "./host.js";
import { useAnchor } from "./overlays.js";

/** How many milliseconds the pointer must rest before the card opens or closes. */
const LINGER = 250;

interface Props {
  of: TermName | Definition;
  /** The button's name, if it shows no word. */
  label?: string;
  children: ComponentChildren;
}

export function Term({ of, label, children }: Props): JSX.Element {
  const { title, text, lesson } = typeof of === "string" ? GLOSSARY[of] : of;
  const [id, { lessons }] = [useId(), useHost()];
  const [open, setOpen] = useState(false);
  const [button, card] = useAnchor<HTMLButtonElement, HTMLSpanElement>(open);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  /** A card that was pressed open stays when the pointer leaves. */
  const isPressed = useRef(false);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  const linger =
    (show: boolean) =>
    ({ pointerType, buttons }: PointerEvent): void => {
      clearTimeout(timer.current);
      if (pointerType === "mouse" && buttons === 0 && !isPressed.current)
        timer.current = setTimeout(() => card.current?.togglePopover(show), LINGER);
    };
  const press = (event: MouseEvent): void => {
    clearTimeout(timer.current);
    // The browser would close a card that the pointer has only just opened.
    if (open && !isPressed.current) event.preventDefault();
    isPressed.current = true;
  };
  return (
    <span onPointerEnter={linger(true)} onPointerLeave={linger(false)}>
      <button
        ref={button}
        type="button"
        class={label ? "button quiet square about" : "term"}
        aria-label={label}
        popovertarget={id}
        onClick={press}
      >
        {children}
      </button>
      <span
        ref={card}
        id={id}
        class="definition"
        popover="auto"
        role="status"
        onBeforeToggle={({ newState }) => {
          isPressed.current &&= newState === "open";
          setOpen(newState === "open");
        }}
      >
        {open && (
          <>
            <b>{title}</b>
            <span>{text}</span>
            {lessons && (
              <a href={`${lessons.page}#lesson=${lesson}`} target={lessons.target}>
                Take the lesson
              </a>
            )}
          </>
        )}
      </span>
    </span>
  );
}

const SPELLED = new RegExp(`(${Object.keys(SPELLINGS).join("|")})`);

/** A sentence of the lab's own, in which each term explains itself. */
export function Explained({ text }: { text: string }): JSX.Element {
  const parts = text.split(SPELLED).map((part, at) =>
    at % 2 ? (
      <Term key={at} of={SPELLINGS[part] as TermName}>
        {part}
      </Term>
    ) : (
      part
    ),
  );
  return <>{parts}</>;
}

/** The adversary, in its colour. */
export function Adversary({ children = "adversary" }: { children?: string }): JSX.Element {
  return (
    <Term of="adversary">
      <b style={{ color: "var(--adversary)" }}>{children}</b>
    </Term>
  );
}
