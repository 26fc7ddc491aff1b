// A live drawing, with its text twin and its exports.

import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { fileName, type Rows, tableFile, textFile } from "../widgets/files.js";
import { useHost } from "../widgets/host.js";
import { Menu, MenuItem } from "../widgets/overlays.js";
import { PALETTES } from "../widgets/theme.js";
import { paint } from "./canvas.js";
import { areSame, type Frame, rectangle, type Shape, type XY } from "./shapes.js";
import { toSvg } from "./svg.js";

export type Draw = (frame: Frame) => Shape[];

/** A drag in progress. */
export interface Drag {
  move(at: XY, frame: Frame): void;
  end?(at: XY, frame: Frame): void;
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

function Exports({
  name,
  background,
  draw,
  data,
  shape,
}: PlotProps & { shape: number }): JSX.Element {
  const { deliver } = useHost();
  // Whatever the screen, a file gets light colours and type that stays legible in a paper's column.
  const frame = {
    width: 640,
    height: Math.round(640 * shape),
    colours: PALETTES.light,
    em: 14,
    isExport: true,
  };
  const shapes = (): Shape[] => [
    {
      d: rectangle({ left: 0, top: 0, right: frame.width, bottom: frame.height }),
      fill: frame.colours.paper,
    },
    ...(background?.(frame) ?? []),
    ...draw(frame),
  ];
  const savePng = (): void => {
    const canvas = document.createElement("canvas");
    paint(canvas, frame, 3, shapes());
    canvas.toBlob((image) => image && deliver(fileName(name, "png"), image));
  };
  return (
    <Menu icon="download" label={`Export ${name}`}>
      <MenuItem
        onClick={() =>
          deliver(fileName(name, "svg"), textFile(toSvg(frame, name, shapes()), "image/svg+xml"))
        }
      >
        Figure as SVG
      </MenuItem>
      <MenuItem onClick={savePng}>Figure as PNG</MenuItem>
      <MenuItem onClick={() => deliver(fileName(name, "csv"), tableFile(data()))}>
        Data as CSV
      </MenuItem>
    </Menu>
  );
}

function Layer({ frame, draw }: { frame: Frame; draw: Draw }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const painted = useRef<{ frame: Frame; shapes: Shape[] }>(undefined);
  // Several results can arrive within one frame. Only the last is painted, and only if it differs.
  useLayoutEffect(() => {
    const request = requestAnimationFrame(() => {
      if (!canvas.current || frame.width === 0) return;
      const [shapes, last] = [draw(frame), painted.current];
      if (last?.frame === frame && areSame(last.shapes, shapes)) return;
      paint(canvas.current, frame, devicePixelRatio, shapes);
      painted.current = { frame, shapes };
    });
    return () => cancelAnimationFrame(request);
  }, [frame, draw]);
  return <canvas ref={canvas} />;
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
      drag.current = onPress?.(locate(event), frame);
      if (drag.current) event.currentTarget.setPointerCapture(event.pointerId);
    },
    onPointerMove(event) {
      if (drag.current) drag.current.move(locate(event), frame);
      else event.currentTarget.style.cursor = onHover?.(locate(event), frame) ?? "";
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
        {background && <Layer frame={frame} draw={background} />}
        <Layer frame={frame} draw={draw} />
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
