// Opening a user's file in a lab. If it cannot be read, the lab keeps what it had.

import type { FilePolicy, ImportOptions, Question } from "../api/bindings.js";
import { policyAt } from "../api/plan.js";
import type { Imported } from "../engine/service.js";
import { answered, type FileContents, type ModelFile, readContents } from "../engine/source.js";
import type { PolicyRows } from "../engine/trace.js";
import { withObjective, withoutOwnFields } from "./catalogue.js";
import { usualPolicies } from "./comparison.js";
import { type Draft, readExperiment } from "./document.js";
import { valuesOf } from "./fields.js";
import { objectiveFor } from "./guarantee.js";
import { ownView } from "./layout.js";
import { modelOf, type StoredModel } from "./model.js";
import { nameExactly } from "./named-policy.js";
import { addedPanels, runOf } from "./presets.js";
import type { Session } from "./session.js";
import { commitTyping } from "./typing.js";

const reads = new WeakMap<Session, AbortController>();

function isOpen(session: Session, source: ModelFile | undefined): boolean {
  return source !== undefined && session.model.peek().file?.source.file === source.file;
}

/** A run's policy has no time, so of a plan it takes the first period. */
function rowsIn(found: FilePolicy): PolicyRows {
  return "plan" in found ? policyAt(found.plan, 0) : found.rows;
}

/**
 * Opens a model on its optimum. The current objective and algorithm stay as far as they suit it, and so
 * do the views that the user has added. The same file, read again with another discount or start, keeps
 * every setting.
 */
function openModel(
  session: Session,
  model: StoredModel,
  { outline, rewards, policy }: Partial<Pick<Imported, "outline" | "rewards" | "policy">> = {},
): void {
  const isSameFile = isOpen(session, modelOf(model).file?.source);
  // A read ends at any moment, perhaps while a setting that carries over is being typed.
  if (!isSameFile) commitTyping();
  const {
    runs: [run],
    policies,
    view,
  } = session.store.work.peek();
  if (isSameFile) {
    session.reopen({ model, runs: [{ ...run, iterations: 0, result: undefined }], policies, view });
    return;
  }
  const kept = valuesOf(session.store.work.peek(), ({ carried }) => carried);
  const given = runOf(kept.run ?? {});
  const carried = { ...given, objective: withoutOwnFields(given.objective) };
  const objective = objectiveFor(outline, carried.objective);
  const method = objective === carried.objective ? carried : withObjective(carried, objective);
  const first = ownView(objective);
  const rows = policy && rowsIn(policy);
  session.open({
    model,
    runs: [{ ...carried, ...method, policy: rows }],
    policies: rows &&
      outline && [
        { name: "The file's policy", policy: nameExactly(rows, outline) },
        ...usualPolicies(outline, objective),
      ],
    view: {
      ...kept.view,
      ...first,
      panels: [
        ...new Set([
          ...first.panels,
          ...(rows ? ["compare"] : []),
          ...addedPanels({ ...view, panels: kept.view?.panels ?? [] }, run.objective),
        ]),
      ],
      editor: outline?.hasCounts || outline?.hasBounds ? "table" : undefined,
      rewards: rewards || undefined,
    },
  });
}

function adopt(session: Session, name: string, source: ModelFile, imported: Imported): void {
  const { outline, text, isTable, hasDiscount, hasStart, notes, policy, rewards } = imported;
  const isKnown = isOpen(session, source);
  if (text === undefined)
    openModel(session, { name, source, outline, isTable, hasStart }, imported);
  else {
    const draft: Draft = { name, ...JSON.parse(text) };
    session.store.accept(draft, outline);
    openModel(session, draft, imported);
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

/** Keeps the policy in a file under the file's name, and with `starts` begins a new run from it. */
async function follow(
  session: Session,
  name: string,
  contents: FileContents | Promise<FileContents>,
  signal: AbortSignal,
  starts: boolean,
): Promise<void> {
  try {
    const file = await contents;
    const model = session.store.valid.peek()?.model;
    if (starts && session.isLocked("policy")) throw new Error("the policy is locked in this lab");
    if (!model || session.store.isBehind.peek()) throw new Error("the model is not ready for one");
    const found = await session.engine.solver(model.source, signal).run("readPolicy", file);
    if (signal.aborted) return;
    commitTyping();
    if (session.store.valid.peek()?.model.source !== model.source || session.store.isBehind.peek())
      throw new Error("the model changed while it was read");
    // One press of Undo takes back both changes.
    const [policy, gesture] = [rowsIn(found), Symbol()];
    const isKept = session.policies.keep({ name, policy: nameExactly(policy, model) }, gesture);
    if (starts) session.runs.restart({ policy }, gesture);
    const remarks = [
      starts && `The run now starts from the policy in ${name}.`,
      "plan" in found &&
        `A ${starts ? "run's" : "named"} policy has no time, so it plays that of time 0.`,
      ...found.notes,
      starts && isKept && "Compare shows it beside the optimum.",
    ].filter(Boolean);
    if (remarks.length > 0) session.tell({ topic: "file", text: remarks.join(" ") });
    else session.dismiss("file");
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
        void read(session, name, { ...source, options: answered(source.options, option, value) }),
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
    else if ("formulas" in contents) openModel(session, { name, ...JSON.parse(contents.formulas) });
    else if ("policyFile" in contents)
      await follow(session, name, contents.policyFile, reading.signal, true);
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

/** Adds the policy in a file to those that are compared, and leaves the run alone. */
export function importPolicy(session: Session, file: File): Promise<void> {
  return follow(session, file.name, readContents(file), new AbortController().signal, false);
}

/** A large model cannot be edited, so a new discount or start reads its file again. */
export async function reimport(session: Session, change: Partial<ImportOptions>): Promise<void> {
  const model = session.model.peek().file;
  if (!model) return;
  await read(session, model.name, {
    ...model.source,
    options: { ...model.source.options, ...change },
  });
}
