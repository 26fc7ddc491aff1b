// A word that explains itself when it is hovered over, tapped or pressed with a key.

import { type ComponentChildren, Fragment, type JSX, toChildArray } from "preact";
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
  const { title, text, lesson }: Definition = typeof of === "string" ? GLOSSARY[of] : of;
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
            {lessons && lesson && (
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

const WORDS = Object.keys(SPELLINGS).map((word) => word.replace(/[()]/g, "\\$&"));
/** Finds whole words, and also whatever is in quotation marks, since that is a user's name and no term. */
const SPELLED = new RegExp(`(“[^”]*”|\\b(?:${WORDS.join("|")})(?![\\w=-])|ξ)`);

/** The lab's own sentences, in which the first mention of each term explains itself. */
export function explained(
  children: ComponentChildren,
  seen = new Set<TermName>(),
): ComponentChildren[] {
  return toChildArray(children).map((child) => {
    if (typeof child === "object") {
      const { of } = child.props as Partial<Props>;
      if (typeof of === "string") seen.add(of);
      if (child.type === Adversary) seen.add("adversary");
      return child.type === Fragment ? explained(child.props.children, seen) : child;
    }
    return String(child)
      .split(SPELLED)
      .map((part, at) => {
        const term = at % 2 ? SPELLINGS[part] : undefined;
        if (!term || seen.has(term)) return part;
        seen.add(term);
        return (
          <Term key={term} of={term}>
            {part}
          </Term>
        );
      });
  });
}

export function Explained({ text }: { text: string }): JSX.Element {
  return <>{explained(text)}</>;
}

/** The adversary, in its colour. */
export function Adversary({ children = "adversary" }: { children?: string }): JSX.Element {
  return (
    <Term of="adversary">
      <b style={{ color: "var(--adversary)" }}>{children}</b>
    </Term>
  );
}
