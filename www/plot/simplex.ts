// Distributions over three things, as points of a triangle.

import { clamp } from "../widgets/format.js";
import { type Frame, label, polygon, type Shape, type XY } from "./shapes.js";

export interface Triangle {
  outline: string;
  /** Takes the first two shares. */
  place(shares: XY): XY;
  /** The first two shares at a point, which is brought inside the triangle. */
  locate(at: XY): XY;
  /** The outline, and the corners' names. */
  frame(names: string[]): Shape[];
}

/** The first corner is at the bottom right, the second at the top and the third at the bottom left. */
export function triangle(frame: Frame, roomRight = 0): Triangle {
  const { em, colours } = frame;
  const width = frame.width - roomRight;
  const side = Math.max(1, Math.min(width - 3 * em, (frame.height - 4.4 * em) / 0.866));
  const [left, rise] = [(width - side) / 2, 0.866 * side];
  const bottom = (frame.height + rise) / 2;
  const place = ([first, second]: XY): XY => [
    left + side * (first + second / 2),
    bottom - rise * second,
  ];
  const corners = [place([1, 0]), place([0, 1]), place([0, 0])] as const;
  const outline = polygon(corners);
  return {
    outline,
    place,
    locate([x, y]) {
      const second = clamp((bottom - y) / rise, 0, 1);
      return [clamp((x - left) / side - second / 2, 0, 1 - second), second];
    },
    frame: ([first = "", second = "", third = ""]) => [
      { d: outline, stroke: colours.faint },
      label(frame, first, [corners[0][0] + em, bottom + 1.4 * em], {
        anchor: "end",
        fill: colours.ink,
      }),
      label(frame, second, [corners[1][0], corners[1][1] - 1.3 * em], { fill: colours.ink }),
      label(frame, third, [left - em, bottom + 1.4 * em], { anchor: "start", fill: colours.ink }),
    ],
  };
}
