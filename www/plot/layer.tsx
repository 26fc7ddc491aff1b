// A canvas that keeps up with its drawing, and paints no more than it must.

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { paint } from "./canvas.js";
import { type Painting, requestPaint } from "./painter.js";
import { areSame, type Draw, type Frame, type Shape } from "./shapes.js";

interface Props {
  frame: Frame;
  draw: Draw;
  /** Set while the pointer drags in this drawing. */
  held: { current?: unknown };
  isPrompt: boolean;
}

export function Layer({ frame, draw, held, isPrompt }: Props): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const wanted = useRef({ frame, draw });
  const painting = useMemo((): Painting => {
    let last: { frame: Frame; shapes: Shape[] } | undefined;
    return {
      isHeld: () => Boolean(held.current),
      panel: () => canvas.current?.closest("[data-panel]"),
      size: () => (!isPrompt && last?.frame === wanted.current.frame ? last.shapes.length : 0),
      paint() {
        const { frame, draw } = wanted.current;
        if (!canvas.current || frame.width === 0) return;
        const shapes = draw(frame);
        if (last?.frame === frame && areSame(last.shapes, shapes)) return;
        paint(canvas.current, frame, devicePixelRatio, shapes);
        last = { frame, shapes };
      },
    };
  }, []);
  useLayoutEffect(() => {
    wanted.current = { frame, draw };
    requestPaint(painting);
  }, [frame, draw]);
  return <canvas ref={canvas} />;
}
