// The landscape's caption: the value at the handle, and where descent leads from there.

import type { JSX } from "preact";
import { Tint } from "../../widgets/buttons.js";
import { show } from "../../widgets/format.js";
import { isFlat } from "./curve.js";
import type { Scene } from "./slice.js";

export function Summary({ landscape, path }: Scene): JSX.Element {
  const [start, end] = [path?.points[0], path?.points.at(-1)];
  const minima = landscape.minima.length;
  return (
    <>
      {start && (
        <>
          V = <Tint colour="policy">{show(start.value, 5)}</Tint>, slope{" "}
          <Tint colour="violet">{path?.tangent.map((slope) => show(slope, 3)).join(", ")}</Tint>.{" "}
        </>
      )}
      {isFlat(landscape)
        ? "This slice is flat."
        : `The slice has ${minima === 1 ? "one minimum" : `${minima} minima`}.`}
      {end &&
        end !== start &&
        ` Descent within it leads to θ = ${end.at.map((at) => show(Number(at.toFixed(3)))).join(", ")}, where V = ${show(end.value, 5)}.`}
    </>
  );
}
