// A field whose text goes to the thing that it was typed for, however the user leaves it.

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { commitTyping, setTyping } from "../experiment/typing.js";
import { type Disabled, disabling } from "./buttons.js";
import { Bubble } from "./overlays.js";

export interface TextProps {
  label: string;
  value: string;
  /** Whether `value` is rounded, so that typing it again is a change. */
  isRounded?: boolean;
  /** Returns the reason if the text is refused. */
  onCommit(text: string): string | undefined;
  class?: string | undefined;
  placeholder?: string | undefined;
  disabled?: Disabled;
  /** Marks a value that is accepted but at fault. */
  faulty?: boolean | undefined;
  extra?: JSX.IntrinsicElements["input"];
}

/** Commits on Enter, on leaving and before a press elsewhere. Escape takes the typing back. */
export function TextField(props: TextProps): JSX.Element {
  const { label, value, isRounded, onCommit, disabled, faulty, extra, ...rest } = props;
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<{ text: string; refusal?: string }>();
  const isTyping = typed !== undefined && typed.refusal === undefined;

  const type = (text: string): void => {
    setTyped({ text });
    // The closure keeps the `onCommit` from the time of the keystroke, since the field may show
    // something else by the time of the commit.
    setTyping(() => {
      const refusal = text === value && !isRounded ? undefined : onCommit(text);
      setTyped(refusal === undefined ? undefined : { text, refusal });
    });
  };
  const giveUp = (): void => {
    setTyping();
    setTyped(undefined);
  };
  useLayoutEffect(() => {
    if (!isTyping) return undefined;
    const onPress = (event: Event): void => {
      if (!event.composedPath().includes(input.current as Element)) commitTyping();
    };
    addEventListener("pointerdown", onPress, true);
    return () => removeEventListener("pointerdown", onPress, true);
  }, [isTyping]);

  // A long table removes a field that is scrolled out of view.
  const isPending = useRef(false);
  isPending.current = isTyping;
  useLayoutEffect(() => () => void (isPending.current && commitTyping()), []);

  // A value that a run keeps changing stays selected, so that the first key replaces it.
  const field = input.current;
  const wasSelected =
    field?.matches(":focus") &&
    field.selectionStart === 0 &&
    field.selectionEnd === field.value.length;
  useLayoutEffect(() => {
    if (typed?.refusal !== undefined && !field?.matches(":focus")) setTyped(undefined);
    if (wasSelected && !typed) field?.select();
  }, [value]);

  const text = typed?.text ?? value;
  return (
    <>
      <input
        {...(extra as object)}
        {...rest}
        {...disabling(disabled)}
        ref={input}
        type="text"
        aria-label={label}
        aria-invalid={faulty || typed?.refusal !== undefined || undefined}
        data-typing={typed && ""}
        style={{ "--characters": value.length }}
        autocomplete="off"
        spellcheck={false}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onBlur={commitTyping}
        onKeyDown={(event) => {
          extra?.onKeyDown?.call(undefined as never, event);
          if (event.key === "Enter") commitTyping();
          if (event.key === "Escape" || event.defaultPrevented) giveUp();
        }}
      />
      {typed?.refusal !== undefined && (
        <Bubble anchor={input} onDismiss={() => setTyped(undefined)}>
          {typed.refusal}
        </Bubble>
      )}
    </>
  );
}
