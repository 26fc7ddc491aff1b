// A canvas that keeps up with its drawing, and paints no more than it must.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { paint } from "./canvas.js";
import { areSame, type Draw, type Frame, type Shape } from "./shapes.js";

/** A drawing of more shapes than this waits a moment, so that the one under the pointer goes first. */
const HEAVY = 200;
const WAIT = 50;

interface Props {
  frame: Frame;
  draw: Draw;
  /** Set while the pointer drags in this drawing. */
  held: { current?: unknown };
}

export function Layer({ frame, draw, held }: Props): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const painted = useRef<{ frame: Frame; shapes: Shape[] }>(undefined);
  const pending = useRef<{ frame: Frame; draw: Draw }>(undefined);
  const flush = (): void => {
    const [wanted, last] = [pending.current, painted.current];
    pending.current = undefined;
    if (!wanted || !canvas.current || wanted.frame.width === 0) return;
    const shapes = wanted.draw(wanted.frame);
    if (last?.frame === wanted.frame && areSame(last.shapes, shapes)) return;
    paint(canvas.current, wanted.frame, devicePixelRatio, shapes);
    painted.current = { frame: wanted.frame, shapes };
  };
  useLayoutEffect(() => {
    const [isScheduled, last] = [pending.current !== undefined, painted.current];
    pending.current = { frame, draw };
    if (isScheduled) return;
    if (last?.frame === frame && last.shapes.length > HEAVY && !held.current)
      setTimeout(() => requestAnimationFrame(flush), WAIT);
    else requestAnimationFrame(flush);
  }, [frame, draw]);
  return <canvas ref={canvas} />;
}
