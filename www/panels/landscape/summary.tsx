// The landscape's caption: the value at the handle, and where descent leads from there.

import type { JSX } from "preact";
import type { SlicePath } from "../../api/bindings.js";
import type { Sense } from "../../experiment/sense.js";
import { captionOf } from "../../experiment/wording.js";
import { Tint } from "../../widgets/buttons.js";
import { count, show } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { isFlat } from "./curve.js";
import type { Scene } from "./slice.js";

function describePath({ points, stationary, escape: way }: SlicePath, sense: Sense): string {
  const end = points.at(-1);
  if (!end || (points.length === 1 && !stationary)) return "";
  const how = way
    ? `, ${way.followed ? "started here with" : "without"} the escape “${captionOf("escape", way.name)}”,`
    : "";
  if (points.length === 1) return ` ${sense.words.Descent} within it${how} stays here.`;
  const at = end.at.map((share) => show(Number(share.toFixed(3)))).join(", ");
  const unfinished = stationary
    ? ""
    : `, and is still moving after ${count(points.length - 1, "step")}`;
  return ` ${sense.words.Descent} within it${how} leads to θ = ${at}, where V = ${sense.show(end.value, 5)}${unfinished}.`;
}

export function Summary({ landscape, path }: Scene): JSX.Element {
  const sense = useSense();
  const start = path?.points[0];
  const minima = landscape.minima.length;
  return (
    <>
      {start && (
        <>
          V = <Tint colour="policy">{sense.show(start.value, 5)}</Tint>, slope{" "}
          <Tint colour="violet">
            {path?.tangent.map((slope) => sense.show(slope, 3)).join(", ")}
          </Tint>
          .{" "}
        </>
      )}
      {isFlat(landscape)
        ? "This slice is flat."
        : `The slice has ${minima === 1 ? `one ${sense.words.minimum}` : `${minima} ${sense.words.minima}`}.`}
      {path && describePath(path, sense)}
    </>
  );
}
