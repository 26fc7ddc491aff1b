// A slider beside a field for its number.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { disabling } from "./buttons.js";
import { NumberField, type NumberProps } from "./fields.js";
import { clamp, notchOf, show } from "./format.js";

interface Props extends NumberProps {
  span: readonly [number, number];
  logarithmic?: boolean;
  /** The distance between its notches. By default there are about a hundred. */
  notch?: number;
}

export function Slider({ span, logarithmic, notch, ...field }: Props): JSX.Element {
  const gesture = useRef<unknown>(undefined);
  /** A finger that may yet turn out to be scrolling, with where it has put the thumb. */
  const touch = useRef<{ x: number; y: number; thumb?: number }>(undefined);
  const warp = (value: number): number => (logarithmic ? Math.log10(value) : value);
  const [least, most] = [warp(span[0]), warp(span[1])];
  const position = field.value === undefined ? least : clamp(warp(field.value), least, most);
  const move = (at: number): void => {
    gesture.current ??= Symbol();
    field.onChange(logarithmic ? Number((10 ** at).toPrecision(2)) : at, gesture.current);
  };
  const acceptTouch = (): void => {
    const thumb = touch.current?.thumb;
    touch.current = undefined;
    if (thumb !== undefined) move(thumb);
  };
  return (
    <span class="slider">
      <input
        type="range"
        aria-label={`${field.label} slider`}
        aria-valuetext={field.value === undefined ? field.placeholder : show(field.value)}
        min={least}
        max={most}
        step={notch ?? (logarithmic ? 0.05 : field.whole ? 1 : notchOf(span))}
        value={position}
        {...disabling(field.disabled)}
        onPointerDown={({ pointerType, clientX: x, clientY: y }) => {
          touch.current = pointerType === "touch" ? { x, y } : undefined;
        }}
        onPointerMove={({ clientX, clientY }) => {
          const { x = clientX, y = clientY } = touch.current ?? {};
          if (Math.abs(clientX - x) > Math.max(6, Math.abs(clientY - y))) acceptTouch();
        }}
        onPointerUp={acceptTouch}
        onKeyDown={() => {
          touch.current = undefined;
        }}
        onInput={({ currentTarget: input }) => {
          if (!touch.current) return move(input.valueAsNumber);
          touch.current.thumb = input.valueAsNumber;
          input.valueAsNumber = position;
        }}
        onChange={() => {
          gesture.current = undefined;
        }}
      />
      <NumberField digits={4} {...field} />
    </span>
  );
}
