// Opening a user's file in a lab. If it cannot be read, the lab keeps what it had.

import type { FilePolicy, ImportOptions, Question } from "../api/bindings.js";
import { policyAt } from "../api/plan.js";
import type { Imported } from "../engine/service.js";
import type { FileContents, ModelFile } from "../engine/source.js";
import type { PolicyRows } from "../engine/trace.js";
import { forAnotherModel } from "./catalogue.js";
import { type AnyModel, type Draft, isLarge, readExperiment } from "./document.js";
import type { Session } from "./session.js";
import { commitTyping } from "./typing.js";

const reads = new WeakMap<Session, AbortController>();

function isOpen(session: Session, { file }: ModelFile): boolean {
  const old = session.model.peek();
  return isLarge(old) && old.source.file === file;
}

/** A run's policy has no time, so of a plan it takes the first period. */
function rowsIn(found: FilePolicy): PolicyRows {
  return "plan" in found ? policyAt(found.plan, 0) : found.rows;
}

/**
 * Opens a model with the current objective, algorithm and panels, and adds the table of its
 * optimum. The same file, read again with another discount or start, keeps every setting.
 */
function openModel(session: Session, model: AnyModel, rewards: boolean, policy?: PolicyRows): void {
  const isSameFile = isLarge(model) && isOpen(session, model.source);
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
    runs: [{ ...forAnotherModel(run), policy, seed: 1, iterations: 0 }],
    view: { panels, rewards: rewards || undefined },
  });
}

function adopt(session: Session, name: string, source: ModelFile, imported: Imported): void {
  const { outline, text, isTable, hasDiscount, hasStart, notes, policy, rewards } = imported;
  const [rows, isKnown] = [policy && rowsIn(policy), isOpen(session, source)];
  if (text === undefined)
    openModel(session, { name, source, outline, isTable, hasStart }, rewards, rows);
  else {
    const draft: Draft = { name, ...JSON.parse(text) };
    session.store.accept(draft, outline);
    openModel(session, draft, rewards, rows);
  }
  if (isKnown) return;
  const lacking = [!hasDiscount && "discount", !hasStart && "start"].filter(Boolean);
  const remarks = [
    rewards && "It holds rewards, so the lab shows rewards.",
    lacking.length > 0 &&
      `The file gives no ${lacking.join(" or ")}, so check ${lacking.length > 1 ? "both" : "it"} under the model.`,
    ...notes,
    ...(policy?.notes ?? []),
  ].filter(Boolean);
  if (remarks.length > 0)
    session.tell({ topic: "file", text: `Opened ${name}. ${remarks.join(" ")}` });
}

/** Starts a new run from the policy in a file. */
async function follow(
  session: Session,
  name: string,
  contents: FileContents,
  signal: AbortSignal,
): Promise<void> {
  try {
    const model = session.store.valid.peek()?.model;
    if (session.isLocked("policy")) throw new Error("the policy is locked in this lab");
    if (!model || session.store.isBehind.peek()) throw new Error("the model is not ready for one");
    const found = await session.engine.solver(model.source, signal).run("readPolicy", contents);
    if (signal.aborted) return;
    commitTyping();
    if (session.store.valid.peek()?.model.source !== model.source || session.store.isBehind.peek())
      throw new Error("the model changed while it was read");
    session.restart({ policy: rowsIn(found) });
    const timing =
      "plan" in found ? ["A run's policy has no time, so it plays that of time 0."] : [];
    const remarks = [`The run now starts from the policy in ${name}.`, ...timing, ...found.notes];
    session.tell({ topic: "file", text: remarks.join(" ") });
  } catch (error) {
    if (!signal.aborted) session.refuse(`The policy in ${name}`, error as Error);
  }
}

/** Each answer reads the file again, with one more option. */
function ask(session: Session, name: string, source: ModelFile, { text, answers }: Question): void {
  session.tell({
    topic: "file",
    text: `${name} needs a choice: ${text}.`,
    answers: answers.map(({ label, option, value }) => ({
      label,
      act: () =>
        void read(session, name, { ...source, options: { ...source.options, [option]: value } }),
    })),
  });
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
    else if ("policyFile" in contents)
      await follow(session, name, contents.policyFile, reading.signal);
    else if ("question" in contents) ask(session, name, source, contents.question);
    else adopt(session, name, source, contents);
  } catch (error) {
    if (!reading.signal.aborted) session.refuse(name, error as Error);
  }
  if (!reading.signal.aborted) cancel();
}

export function importFile(session: Session, file: File): Promise<void> {
  return read(session, file.name, { file, options: {} });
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
