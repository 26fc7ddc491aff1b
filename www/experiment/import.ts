// Opening a user's file in a lab. If it cannot be read, the lab keeps what it had.

import type { ImportOptions } from "../api/bindings.js";
import type { Contents } from "../engine/service.js";
import type { ModelFile } from "../engine/source.js";
import { type Draft, isLarge, type LargeModel, readExperiment } from "./document.js";
import type { Session } from "./session.js";

const FIRST_DISCOUNT = 0.9;
const reads = new WeakMap<Session, AbortController>();

/** A model takes over the active run's method and the panels, and gains the table of its optimum. */
function openModel(session: Session, model: Draft | LargeModel): void {
  const {
    runs: [run],
    view,
  } = session.store.work.peek();
  const { objective, algorithm, settings, seed } = run;
  const panels = view.panels.includes("policy")
    ? view.panels
    : view.panels.toSpliced(2, 0, "policy");
  session.open({
    model,
    runs: [{ objective, algorithm, settings, seed, iterations: 0 }],
    view: { panels },
  });
}

function adopt(
  session: Session,
  name: string,
  source: ModelFile,
  { kind, rewards, body }: Contents,
): void {
  if (kind === "experiment") {
    session.open(readExperiment(body as string));
    return;
  }
  const isTable = kind !== "model";
  openModel(
    session,
    typeof body === "string"
      ? { name, ...JSON.parse(body) }
      : { name, source, outline: body, isTable },
  );
  const remarks = [
    rewards && "Its rewards were read as negative costs.",
    isTable && "The file gives no discount or start, so check both under the model.",
  ].filter(Boolean);
  if (remarks.length > 0)
    session.tell({ topic: "file", text: `Opened ${name}. ${remarks.join(" ")}` });
}

async function read(session: Session, name: string, source: ModelFile): Promise<void> {
  reads.get(session)?.abort();
  const reading = new AbortController();
  reads.set(session, reading);
  const cancel = (): void => {
    reading.abort();
    session.dismiss("file");
  };
  const report = (fraction: number): void => {
    const text = `Reading ${name}… ${Math.round(100 * fraction)}%`;
    if (!reading.signal.aborted)
      session.tell({ topic: "file", text, action: { label: "Cancel", act: cancel } });
  };
  report(0);
  try {
    const contents = await session.engine.open(source, reading.signal, report);
    if (!reading.signal.aborted) adopt(session, name, source, contents);
  } catch (error) {
    const text = `${name} was not opened: ${(error as Error).message}`;
    if (!reading.signal.aborted) session.tell({ topic: "file", text, isError: true });
  }
  reading.abort();
}

export function importFile(session: Session, file: File): Promise<void> {
  return read(session, file.name, { file, options: { discount: FIRST_DISCOUNT } });
}

/** A large model cannot be edited, so a new discount or start reads its file again. */
export async function reimport(session: Session, change: Partial<ImportOptions>): Promise<void> {
  const model = session.model.peek();
  if (!isLarge(model)) return;
  await read(session, model.name, {
    ...model.source,
    options: { ...model.source.options, ...change },
  });
}
