// Menus and dialogs, on the browser's own popovers.

import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Icon, type IconName } from "./buttons.js";
import { clamp } from "./format.js";

interface MenuProps {
  label: string;
  /** With an icon, the label is not shown. */
  icon?: IconName;
  children: ComponentChildren;
}

function place(menu: HTMLElement, anchor: DOMRect): void {
  const { width, height } = menu.getBoundingClientRect();
  const { clientWidth } = document.documentElement;
  const below = anchor.bottom + 6 + height < innerHeight || anchor.top < height;
  menu.style.left = `${clamp(anchor.right - width, 8, Math.max(8, clientWidth - width - 8))}px`;
  menu.style.top = `${clamp(below ? anchor.bottom + 6 : anchor.top - height - 6, 0, innerHeight - height)}px`;
}

export function Menu({ label, icon, children }: MenuProps): JSX.Element {
  const id = useId();
  const [button, sheet] = [useRef<HTMLButtonElement>(null), useRef<HTMLDivElement>(null)];
  const [open, setOpen] = useState(false);
  useLayoutEffect(() => {
    const [anchor, menu] = [button.current, sheet.current];
    if (!open || !anchor || !menu) return;
    // The menu has no size until the browser has shown it.
    const observer = new ResizeObserver(() => place(menu, anchor.getBoundingClientRect()));
    observer.observe(menu);
    return () => observer.disconnect();
  }, [open]);
  return (
    <>
      <button
        ref={button}
        type="button"
        class={icon ? "button quiet square" : "button"}
        aria-label={label}
        title={icon && label}
        popovertarget={id}
      >
        {!icon && label}
        <Icon name={icon ?? "down"} />
      </button>
      <div
        ref={sheet}
        id={id}
        class="menu"
        popover="auto"
        onBeforeToggle={(event) => setOpen(event.newState === "open")}
      >
        {open && children}
      </div>
    </>
  );
}

export function MenuItem(props: {
  hint?: string;
  disabled?: boolean;
  onClick(): void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <button
      type="button"
      class="item"
      disabled={props.disabled}
      onClick={(event) => {
        event.currentTarget.closest<HTMLElement>("[popover]")?.hidePopover();
        props.onClick();
      }}
    >
      {props.children}
      {props.hint && <small>{props.hint}</small>}
    </button>
  );
}

export function Dialog(props: {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class={props.wide ? "wide" : ""}
      aria-label={props.title}
      onClose={props.onClose}
    >
      <header>
        <h2>{props.title}</h2>
        <Button look="quiet" icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </header>
      {props.children}
    </dialog>
  );
}

/** Text to copy. Where the clipboard is forbidden, it is selected for the user to copy. */
export function Copyable({
  label,
  text,
  rows = 3,
}: {
  label: string;
  text: string;
  rows?: number;
}): JSX.Element {
  const area = useRef<HTMLTextAreaElement>(null);
  const [outcome, setOutcome] = useState<{ text: string; words: string }>();
  const copy = async (): Promise<void> => {
    area.current?.select();
    try {
      await navigator.clipboard.writeText(text);
      setOutcome({ text, words: "Copied." });
    } catch {
      setOutcome({
        text,
        words: "This page may not use the clipboard. The text is selected: press Ctrl+C or ⌘C.",
      });
    }
  };
  return (
    <div class="copyable">
      <textarea ref={area} aria-label={label} readOnly rows={rows} value={text} />
      <div class="row">
        <Button look="primary" onClick={copy}>
          Copy {label.toLowerCase()}
        </Button>
        <span role="status">{outcome?.text === text && outcome.words}</span>
      </div>
    </div>
  );
}
