// The menu that saves a drawing or its data.

import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { fileName, type Rows, tableFile, textFile } from "../widgets/files.js";
import { FreshnessContext, useHost, useSense } from "../widgets/host.js";
import { Menu, MenuItem } from "../widgets/overlays.js";
import { PALETTES } from "../widgets/theme.js";
import { paint } from "./canvas.js";
import { type Draw, rectangle, type Shape } from "./shapes.js";
import { toSvg } from "./svg.js";

interface Props {
  name: string;
  background?: Draw | undefined;
  draw: Draw;
  data(): Rows;
  /** Height over width. */
  shape: number;
}

export function Exports({ name, background, draw, data, shape }: Props): JSX.Element {
  const { deliver } = useHost();
  const { obstacle, settle } = useContext(FreshnessContext);
  const disabled = obstacle !== undefined;
  // Whatever the screen, a file gets light colours and type that stays legible in a paper's column.
  const frame = {
    width: 640,
    height: Math.round(640 * shape),
    colours: PALETTES.light,
    sense: useSense(),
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
    <Menu icon="download" label={`Export ${name}`} onOpen={settle}>
      <MenuItem
        disabled={disabled}
        onClick={() =>
          deliver(fileName(name, "svg"), textFile(toSvg(frame, name, shapes()), "image/svg+xml"))
        }
      >
        Figure as SVG
      </MenuItem>
      <MenuItem disabled={disabled} onClick={savePng}>
        Figure as PNG
      </MenuItem>
      <MenuItem
        disabled={disabled}
        onClick={() => deliver(fileName(name, "csv"), tableFile(data()))}
      >
        Data as CSV
      </MenuItem>
      {obstacle && <p class="caption">{obstacle}</p>}
    </Menu>
  );
}
