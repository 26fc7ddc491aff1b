// A field for one formula. It colours the names, marks a mistake at its place, and applies as you type.

import type { JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Fault } from "../../../api/bindings.js";
import { namesIn, type Role } from "../../../experiment/formulas.js";
import { commitTyping, setTyping } from "../../../experiment/typing.js";
import { type Disabled, disabling } from "../../../widgets/buttons.js";

/** How many milliseconds after the last key a formula is applied. */
const PAUSE = 250;
/** The core refuses a longer formula, and colouring one would slow the page. */
const LONGEST_COLOURED = 10_000;

interface Props {
  label: string;
  value: string;
  placeholder?: string | undefined;
  /** Whether Enter starts a new line. */
  hasLines?: boolean;
  disabled: Disabled;
  roles: Map<string, Role>;
  /** The mistake to mark, which must be one in `value`. */
  fault: Fault | undefined;
  /** All the changes between entering the field and leaving it have one `gesture`. */
  onChange(text: string, gesture: unknown): void;
}

/** The part of `text` between two places, with each name in the colour of its role. */
function coloured(text: string, roles: Props["roles"], from: number, to: number): JSX.Element {
  const part = text.slice(from, to);
  const names = part.length > LONGEST_COLOURED ? [] : namesIn(part);
  let end = 0;
  const pieces = names.flatMap(({ name, at }) => {
    const before = part.slice(end, at);
    end = at + name.length;
    return [
      before,
      <span key={at} data-role={roles.get(name)}>
        {name}
      </span>,
    ];
  });
  return (
    <>
      {pieces}
      {part.slice(end)}
    </>
  );
}

export function FormulaField(props: Props): JSX.Element {
  const { label, value, placeholder, disabled, roles, fault, onChange } = props;
  const [typed, setTyped] = useState<string>();
  const gesture = useRef(Symbol());
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const field = useRef<HTMLTextAreaElement>(null);
  const id = useId();

  const type = (text: string): void => {
    setTyped(text);
    clearTimeout(timer.current);
    timer.current = setTimeout(commitTyping, PAUSE);
    setTyping(() => {
      clearTimeout(timer.current);
      timer.current = undefined;
      onChange(text, gesture.current);
      setTyped(undefined);
    });
  };
  const isTyping = typed !== undefined;
  useLayoutEffect(() => {
    if (!isTyping) return undefined;
    const onPress = (event: Event): void => {
      if (!event.composedPath().includes(field.current as Element)) commitTyping();
    };
    addEventListener("pointerdown", onPress, true);
    return () => removeEventListener("pointerdown", onPress, true);
  }, [isTyping]);
  useLayoutEffect(() => () => void (timer.current && commitTyping()), []);

  const text = typed ?? value;
  const span = text === value ? fault?.place?.span : undefined;
  const [from, to] = span ?? [text.length, text.length];
  const echo = useMemo(
    () => (
      <span class="echo" aria-hidden="true">
        {coloured(text, roles, 0, from)}
        {span && <mark>{text.slice(from, to)}</mark>}
        {coloured(text, roles, to, text.length)}
        {"\u200b"}
      </span>
    ),
    [text, roles, span],
  );
  return (
    <span class="formula-field">
      {/* The text area is transparent. This copy under it gives the colours and the height. */}
      {echo}
      <textarea
        ref={field}
        rows={1}
        cols={1}
        aria-label={label}
        aria-invalid={fault !== undefined || undefined}
        aria-describedby={fault && id}
        data-typing={isTyping ? "" : undefined}
        {...disabling(disabled)}
        placeholder={placeholder}
        autocomplete="off"
        autocapitalize="off"
        autocorrect="off"
        spellcheck={false}
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onBlur={() => {
          commitTyping();
          gesture.current = Symbol();
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.isComposing || props.hasLines) return;
          event.preventDefault();
          commitTyping();
        }}
      />
      {fault && (
        <span id={id} hidden>
          {fault.message}
        </span>
      )}
    </span>
  );
}
