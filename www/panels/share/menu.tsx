// Saving the experiment, the model, the policy and a program that repeats the run.

import type { JSX } from "preact";
import { isLarge, writeExperiment } from "../../experiment/document.js";
import type { Session } from "../../experiment/session.js";
import { snippet } from "../../experiment/snippet.js";
import { csvFile, fileName, tableFile, textFile } from "../../widgets/files.js";
import { type Host, useHost } from "../../widgets/host.js";
import { MenuItem } from "../../widgets/overlays.js";
import { useSession } from "../frame/context.js";
import { isDrawable } from "../model/graph/layout.js";
import { policyRows } from "./exports.js";
import { toTikz } from "./tikz.js";

const jsonFile = (text: string): Blob => textFile(text, "application/json");

export function saveExperiment(session: Session, { deliver }: Host): void {
  const [experiment, model] = [session.document.peek(), session.model.peek()];
  if (experiment)
    deliver(
      fileName(`${model.name ?? ""} experiment`, "json"),
      jsonFile(writeExperiment(experiment)),
    );
  else if (isLarge(model)) deliver(model.name, model.source.file);
}

export function ExportItems(): JSX.Element {
  const [session, host] = [useSession(), useHost()];
  const [experiment, model, position] = [
    session.document.value,
    session.model.value,
    session.results.position.value,
  ];
  const isValid = position !== undefined && session.store.faults.value.length === 0;
  const save =
    (suffix: string, extension: string, make: () => Blob | Promise<Blob>) =>
    async (): Promise<void> => {
      try {
        host.deliver(
          fileName(`${(model.name ?? "model").replace(/\.\w+$/, "")} ${suffix}`, extension),
          await make(),
        );
      } catch (error) {
        session.tell({
          topic: "export",
          text: `Nothing was exported: ${(error as Error).message}`,
          isError: true,
        });
      }
    };
  const solver = () =>
    session.engine.solver(position?.model.source ?? "", new AbortController().signal);
  const policy = async (): Promise<Blob> => {
    const { model, objective, policy } = position as NonNullable<typeof position>;
    return tableFile(
      policyRows(model, policy, (await solver().run("evaluate", { objective, policy })).values),
    );
  };
  return (
    <>
      <MenuItem
        hint="The model, runs and view. Import opens it again."
        disabled={!experiment}
        onClick={() => saveExperiment(session, host)}
      >
        Experiment
      </MenuItem>
      <MenuItem
        disabled={!isValid}
        onClick={save("", "json", async () =>
          jsonFile(
            isLarge(model) ? await solver().run("write", "json") : JSON.stringify(model, null, 1),
          ),
        )}
      >
        Model as JSON
      </MenuItem>
      <MenuItem
        disabled={!isValid}
        onClick={save("", "csv", async () => csvFile(await solver().run("write", "csv")))}
      >
        Model as CSV
      </MenuItem>
      <MenuItem
        disabled={isLarge(model) || !isDrawable(model)}
        onClick={save("", "tex", () => textFile(isLarge(model) ? "" : toTikz(model)))}
      >
        Model as TikZ
      </MenuItem>
      <MenuItem disabled={!isValid} onClick={save("policy", "csv", policy)}>
        Policy as CSV
      </MenuItem>
      <MenuItem
        hint="Repeats this run with the npm package."
        disabled={!experiment || !isValid}
        onClick={save("run", "mjs", () => textFile(experiment ? snippet(experiment) : ""))}
      >
        JavaScript
      </MenuItem>
    </>
  );
}
