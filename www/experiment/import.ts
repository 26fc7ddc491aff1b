// Opening a user's file in a lab. If it cannot be read, the lab keeps what it had.

import type { ImportOptions } from "../api/bindings.js";
import type { Imported } from "../engine/service.js";
import type { ModelFile } from "../engine/source.js";
import { forAnotherModel } from "./catalogue.js";
import { type AnyModel, type Draft, isLarge, readExperiment } from "./document.js";
import type { Session } from "./session.js";
import { commitTyping } from "./typing.js";

const FIRST_DISCOUNT = 0.9;
const reads = new WeakMap<Session, AbortController>();

/**
 * Opens a model with the current objective, algorithm and panels, and adds the table of its
 * optimum. The same file, read again with another discount or start, keeps every setting.
 */
function openModel(session: Session, model: AnyModel, rewards: boolean): void {
  const old = session.model.peek();
  const isSameFile = isLarge(old) && isLarge(model) && old.source.file === model.source.file;
  // A read ends at any moment, perhaps while a setting that carries over is being typed.
  if (!isSameFile) commitTyping();
  const {
    runs: [run],
    view,
  } = session.store.work.peek();
  if (isSameFile) {
    session.reopen({ model, runs: [{ ...run, iterations: 0, result: undefined }], view });
    return;
  }
  const panels = view.panels.includes("policy")
    ? view.panels
    : view.panels.toSpliced(2, 0, "policy");
  session.open({
    model,
    runs: [{ ...forAnotherModel(run), seed: 1, iterations: 0 }],
    view: { panels, rewards: rewards || undefined },
  });
}

function adopt(
  session: Session,
  name: string,
  source: ModelFile,
  { outline, text, isTable, rewards }: Imported,
): void {
  if (text === undefined) openModel(session, { name, source, outline, isTable }, rewards);
  else {
    const draft: Draft = { name, ...JSON.parse(text) };
    session.store.accept(draft, outline);
    openModel(session, draft, rewards);
  }
  const remarks = [
    rewards && "It holds rewards, so the lab shows rewards.",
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
    session.dismiss("reading");
  };
  const report = (fraction: number): void => {
    const text = `Reading ${name}… ${Math.round(100 * fraction)}%`;
    if (!reading.signal.aborted)
      session.tell({
        topic: "reading",
        text,
        action: { label: "Cancel", act: cancel },
        lasts: true,
      });
  };
  report(0);
  try {
    const contents = await session.engine.open(source, reading.signal, report);
    if (reading.signal.aborted) return;
    if (typeof contents === "string") session.open(readExperiment(contents));
    else if ("formulas" in contents)
      openModel(session, { name, ...JSON.parse(contents.formulas) }, false);
    else adopt(session, name, source, contents);
  } catch (error) {
    if (!reading.signal.aborted) session.refuse(name, error as Error);
  }
  if (!reading.signal.aborted) cancel();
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
