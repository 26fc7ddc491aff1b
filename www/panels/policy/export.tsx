// The button that writes a whole policy or plan as CSV.

import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { Button } from "../../widgets/buttons.js";
import { fileName, type Rows, tableFile } from "../../widgets/files.js";
import { FreshnessContext, useHost } from "../../widgets/host.js";

const MOST_CELLS = 5e6;

export function refusalToWrite(cells: number): string | false {
  return (
    cells > MOST_CELLS &&
    "This plan is too large to write here. The command `riskgrad solve` writes it."
  );
}

/** `cells` is the size of a plan's table. A stationary policy is never too large, and gives 0. */
export function ExportButton(props: { name: string; cells: number; rows(): Rows }): JSX.Element {
  const { name, cells, rows } = props;
  const [{ obstacle }, { deliver }] = [useContext(FreshnessContext), useHost()];
  return (
    <Button
      look="quiet"
      icon="download"
      label={`Export the ${name} as CSV`}
      disabled={obstacle ?? refusalToWrite(cells)}
      onClick={() => deliver(fileName(name, "csv"), tableFile(rows()))}
    />
  );
}
