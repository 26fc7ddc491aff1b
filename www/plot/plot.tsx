// A live drawing, with its text twin and its exports.

import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Rows } from "../widgets/files.js";
import { useHost } from "../widgets/host.js";
import { PALETTES } from "../widgets/theme.js";
import { Exports } from "./exports.js";
import { Layer } from "./layer.js";
import type { Draw, Frame, XY } from "./shapes.js";

/** A drag in progress. */
export interface Drag {
  move(at: XY, frame: Frame): void;
  end?(at: XY, frame: Frame): void;
  /** Whether the finger may yet turn out to be scrolling the page. */
  isTentative?: boolean;
}

/** Holds a press back until the finger moves sideways or lifts. */
function onceMeant(first: XY, press: () => Drag | undefined): Drag {
  let drag: Drag | undefined;
  const begin = (): void => {
    if (held.isTentative) drag = press();
    held.isTentative = false;
  };
  const held: Drag = {
    isTentative: true,
    move(at, frame) {
      if (Math.abs(at[0] - first[0]) > Math.max(6, Math.abs(at[1] - first[1]))) begin();
      drag?.move(at, frame);
    },
    end(at, frame) {
      begin();
      drag?.end?.(at, frame);
    },
  };
  return held;
}

export interface PlotProps {
  name: string;
  /** Painted again only when the function changes. */
  background?: Draw | undefined;
  draw: Draw;
  /** The numbers behind the drawing, with a row of headings. */
  data(): Rows;
  /** The least height, in lines of text. */
  lines?: number;
  onPress?: ((at: XY, frame: Frame) => Drag | undefined) | undefined;
  /** Returns the cursor to show. The position is absent once the pointer has left. */
  onHover?(at: XY | undefined, frame: Frame): string | undefined;
  onDoubleClick?(at: XY, frame: Frame): void;
  /** Returns whether the key was used. */
  onKey?(event: KeyboardEvent): boolean;
  /** The role and value of a drawing that takes keys. */
  aria?: JSX.IntrinsicElements["div"];
  /** Laid over the drawing. */
  overlay?: ComponentChildren;
  /** What the drawing shows, in words. */
  children: ComponentChildren;
}

export function Plot(props: PlotProps): JSX.Element {
  const {
    name,
    background,
    draw,
    lines = 15,
    onPress,
    onHover,
    onDoubleClick,
    onKey,
    aria,
  } = props;
  const [stage, drag, caption] = [useRef<HTMLDivElement>(null), useRef<Drag>(undefined), useId()];
  const [size, setSize] = useState({ width: 0, height: 0, em: 12 });
  const colours = PALETTES[useHost().scheme.value];
  const frame = useMemo(() => ({ ...size, colours }), [size, colours]);
  useLayoutEffect(() => {
    const element = stage.current as HTMLElement;
    const observer = new ResizeObserver(() => {
      const em = 0.88 * Number.parseFloat(getComputedStyle(element).fontSize);
      setSize({ width: element.clientWidth, height: element.clientHeight, em });
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  // A slide deck may scale the whole lab.
  const locate = ({ clientX, clientY, currentTarget }: MouseEvent): XY => {
    const { left, top, width, height } = (currentTarget as HTMLElement).getBoundingClientRect();
    return [((clientX - left) * frame.width) / width, ((clientY - top) * frame.height) / height];
  };
  const handlers: JSX.IntrinsicElements["div"] = {
    onPointerDown(event) {
      if (event.button !== 0 || drag.current) return;
      const first = locate(event);
      const press = (): Drag | undefined => onPress?.(first, frame);
      const mayScroll =
        event.pointerType === "touch" &&
        getComputedStyle(event.currentTarget).touchAction === "pan-y";
      drag.current = mayScroll ? onceMeant(first, press) : press();
      if (drag.current) event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event) {
      if (drag.current) drag.current.move(locate(event), frame);
      else event.currentTarget.style.cursor = onHover?.(locate(event), frame) ?? "";
    },
    onPointerCancel() {
      if (drag.current?.isTentative) drag.current = undefined;
    },
    onLostPointerCapture(event) {
      drag.current?.end?.(locate(event), frame);
      drag.current = undefined;
    },
    onPointerLeave: () => onHover?.(undefined, frame),
    onDblClick: (event) => onDoubleClick?.(locate(event), frame),
    onKeyDown(event) {
      if (event.ctrlKey || event.metaKey || event.altKey || !onKey?.(event)) return;
      event.preventDefault();
      // A slide deck around the lab must not turn the page as well.
      event.stopPropagation();
    },
  };
  const semantics = {
    role: onKey ? "application" : "img",
    "aria-label": name,
    "aria-describedby": caption,
    ...aria,
  };
  return (
    <figure class="plot">
      <div
        {...handlers}
        {...(semantics as object)}
        ref={stage}
        class={onPress ? "stage handled" : "stage"}
        tabIndex={onKey ? 0 : undefined}
        style={{ minHeight: `${lines}em` }}
      >
        {background && <Layer frame={frame} draw={background} held={drag} />}
        <Layer frame={frame} draw={draw} held={drag} />
        {props.overlay}
      </div>
      <figcaption>
        <div id={caption}>{props.children}</div>
        <Exports
          {...props}
          shape={Math.min(Math.max(frame.height / frame.width || 0, 0.55), 0.8)}
        />
      </figcaption>
    </figure>
  );
}
