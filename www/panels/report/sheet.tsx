// The report itself: what to do, what that promises, and what the promise rests on.

import { maxIndex, range, sort, sum } from "d3-array";
import type { JSX, Ref } from "preact";
import type { Objective, Odds, RawSolution, Score } from "../../api/bindings.js";
import { can } from "../../api/capabilities.js";
import { describeObjective, entry } from "../../experiment/catalogue.js";
import { baselineOf, type Comparison } from "../../experiment/comparison.js";
import { RELEASE } from "../../experiment/document.js";
import type { LabModel } from "../../experiment/model.js";
import { describePlayed, isKnown, playedIn } from "../../experiment/schedule.js";
import { showScore } from "../../experiment/score.js";
import type { Sense } from "../../experiment/sense.js";
import type { Checked } from "../../experiment/store.js";
import { count, percent, roundUp, shorten, show } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { shortenAmong } from "../../widgets/names.js";
import { ShortTable } from "../../widgets/rows.js";
import type { Lookup } from "../data/evidence.js";
import { describeLeniency, isListed, showBound, showLevel } from "../data/promise.js";
import { columnsOf, describeOdds, describePrice } from "../policies/scores.js";

/** The rows that one page has room for, between the policy and the comparison. */
const MOST_ROWS = 15;
const MOST_NAMED = 3;
const list = new Intl.ListFormat("en-GB");

export interface Findings {
  document: LabModel;
  model: Checked;
  objective: Objective;
  solution: RawSolution;
  comparison: Comparison;
  odds: (Odds | undefined)[] | undefined;
  evidence: Lookup | undefined;
  /** The guarantee under the other assumption about the unseen. */
  other: Score | undefined;
}

function some(names: string[]): string {
  const rest = names.length - MOST_NAMED;
  return list.format([
    ...names.slice(0, MOST_NAMED),
    ...(rest > 0 ? [`${show(rest, 16)} more`] : []),
  ]);
}

const quoted = (name: string, among: string[]): string => `“${shortenAmong(among, name, 28)}”`;

function describeStart({ file, draft }: LabModel, { states }: Checked): string {
  if (file) {
    const { start } = file.source.options;
    if (typeof start === "string") return `in ${quoted(start, states)}`;
    return file.hasStart
      ? "where the file says"
      : "in any state that has actions, with equal chances";
  }
  if (!draft) return "where the formulas say";
  const starts = Object.keys(draft.start).filter((state) => draft.start[state]);
  return starts.length === 1
    ? `in ${quoted(starts[0] as string, states)}`
    : `at random, in one of ${count(starts.length, "state")}`;
}

function describeModel({ document, model, evidence }: Findings, { words }: Sense): string {
  const { states, actions, discount, horizon } = model;
  const steps = evidence && sum(evidence.rows, ({ tries }) => tries);
  return [
    `The model has ${count(states.length, "state")} and ${count(actions.length, "action")}${steps ? `, and is estimated from ${count(steps, "recorded step")}` : ""}.`,
    `An episode starts ${describeStart(document, model)}${horizon === undefined ? "" : `, and lasts at most ${count(horizon, "step")}`}.`,
    discount < 1
      ? `Its total is discounted: each step's ${words.cost} counts ${discount} times as much as that of the step before.`
      : `Its total adds up the ${words.cost} of every step.`,
  ].join(" ");
}

function assumptionsOf(
  { document, model, objective, evidence, other }: Findings,
  sense: Sense,
): string[] {
  const { words } = sense;
  const markov =
    "The state is all that matters for what happens next, and the chances do not change over time.";
  if (!can(objective, "counts") || !evidence) {
    const chances = can(objective, "kernel")
      ? "The true chances lie within the set that the objective allows. No confidence level is attached to that."
      : "The model's chances are taken as exact, so no allowance is made for errors in them.";
    return [markov, chances];
  }
  const { unexplored, transitions } = document;
  const declared = transitions.flatMap((outcome) => {
    const { from, action, to, cost = 0 } = outcome;
    const row = outcome.count === 0 ? evidence.rowOf(outcome) : undefined;
    const upper = row && evidence.successorsOf(row).find((each) => each.to === to)?.upper;
    if (upper === undefined) return [];
    return `${quoted(action, model.actions)} in ${quoted(from, model.states)} may lead to ${quoted(to, model.states)} (${words.cost} ${sense.show(cost)}, chance up to ${percent(roundUp(upper))})`;
  });
  const alternative = other && `${showBound(other, sense)}.`;
  return [
    `The promise is about the average over many episodes. A single episode can do worse. Of logs like this one, at least ${showLevel(objective)} give a promise that holds.`,
    markov,
    `The average ${words.cost} of each kind of step is taken as known, and the number of tries of each action as fixed in advance.`,
    isListed(objective)
      ? `Nothing can happen but what the model lists.${alternative ? ` If an action could lead to any state, the promise would be ${alternative}` : ""}`
      : `An action may lead to any state, even one that it never led to. Such a step is given the ${words.cost} ${sense.show(evidence.worstCost)}.${describeLeniency(document, objective, evidence.worstCost, sense)}${alternative ? ` If only what the model lists could happen, the promise would be ${alternative}` : ""}`,
    ...(declared.length > 0 ? [`Declared though never seen: ${some(declared)}.`] : []),
    ...(unexplored.length > 0
      ? [
          `Nothing is known of what follows ${some(unexplored.map((state) => quoted(state, model.states)))}, so every step from there is taken to be the worst.`,
        ]
      : []),
  ];
}

function describeGaps({ rows, choiceOf, moreTries }: Lookup, { states, actions }: Checked): string {
  const named = (row: (typeof rows)[0]): string =>
    `${quoted(choiceOf(row).action, actions)} in ${quoted(choiceOf(row).from, states)}`;
  const thin = rows.filter(({ isThin }) => isThin);
  const useful = rows.filter(({ gain }) => gain > 0.01 * (rows[0]?.gain ?? 0)).slice(0, MOST_NAMED);
  return [
    useful.length > 0 &&
      `The promise would gain most from ${show(moreTries, 16)} more tries of ${list.format(useful.map((row) => `${named(row)} (about ${show(row.gain, 2)})`))}.`,
    thin.length > 0
      ? `Too few tries to rule out a common mishap: ${some(thin.map((row) => `${named(row)} (${row.tries})`))}.`
      : "No action was tried too seldom to judge.",
  ]
    .filter(Boolean)
    .join(" ");
}

function PolicyTable({ model, solution, comparison, evidence }: Findings): JSX.Element {
  const [baseline, visits] = [baselineOf(comparison), comparison.contenders[0]?.visits];
  const acting = range(model.states.length).filter(
    (state) => model.uniform[state]?.some(Boolean) && isKnown(model, state, 0),
  );
  const room = MOST_ROWS - comparison.contenders.length;
  const shown = sort(sort(acting, (state) => -(visits?.[state] ?? 0)).slice(0, room));
  // With few rows there is room for each to take several lines.
  const length = 2 * shown.length <= room ? 48 : 22;
  const actions = model.actions.map((action) => shortenAmong(model.actions, action, length));
  const played = (row: number[] = []): string => {
    const [all, most] = [playedIn(row), maxIndex(row)];
    const whole = describePlayed(actions, all);
    return all.length <= 2 && whole.length <= 1.5 * length
      ? whole
      : `mostly ${actions[most]} (${percent(row[most] ?? 0)})`;
  };
  const row = (state: number): (string | JSX.Element)[] => {
    const [from = "", advice] = [model.states[state], solution.policy[state]];
    const tried = evidence?.rowOf({
      from,
      action: describePlayed(model.actions, playedIn(advice)),
    });
    return [
      shortenAmong(model.states, from, length),
      <b key="advice">{played(advice)}</b>,
      ...(evidence
        ? [tried ? `${show(tried.tries, 16)}${tried.isThin ? " (few)" : ""}` : "–"]
        : []),
      ...(baseline ? [played(baseline.policy[state])] : []),
    ];
  };
  const notes = [
    acting.length > shown.length &&
      `These are the ${shown.length} states of ${show(acting.length, 16)} that the policy visits most.`,
    solution.plan && "The policy changes as the episode goes on, and these are its first actions.",
  ].filter(Boolean);
  return (
    <>
      <ShortTable
        columns={[
          "In the state",
          "Do this",
          ...(evidence ? ["Times tried"] : []),
          ...(baseline ? [baseline.name] : []),
        ]}
        rows={shown.map(row)}
      />
      {notes.length > 0 && (
        <p class="note">{notes.join(" ")} The lab exports the whole policy as CSV.</p>
      )}
    </>
  );
}

export function Sheet({
  findings,
  sheet,
}: {
  findings: Findings;
  sheet: Ref<HTMLElement>;
}): JSX.Element {
  const sense = useSense();
  const { document, model, objective, solution, comparison, odds, evidence } = findings;
  const { words } = sense;
  const isGuarantee = can(objective, "counts");
  const columns = columnsOf(comparison, model.hasCounts, odds, sense);
  return (
    <article class="sheet" ref={sheet}>
      <h3>A policy for {shorten(document.name || "this model", 60)}</h3>
      {!isGuarantee ? (
        <p class="claim">
          This policy has the best score for {describeObjective(objective)}:{" "}
          <b>{showScore(solution, sense)}</b>.
        </p>
      ) : Number.isFinite(solution.value) ? (
        <p class="claim">
          With {showLevel(objective)} confidence, this policy's expected total {words.cost} is at{" "}
          {words.most} <b>{showBound(solution, sense)}</b>.
        </p>
      ) : (
        <p class="claim">
          At {showLevel(objective)} confidence, the data put no bound on the expected total{" "}
          {words.cost}. A discount or a horizon would give one.
        </p>
      )}
      <p>
        {!isGuarantee && !sense.isReward && `${entry("objectives", objective.kind).summary} `}
        {describeModel(findings, sense)}
      </p>
      <h4>The policy</h4>
      <PolicyTable {...findings} />
      {comparison.contenders.length > 1 && (
        <>
          <h4>How it compares</h4>
          <ShortTable
            columns={["Policy", ...columns.map(({ heading }) => heading)]}
            rows={comparison.contenders.map(({ name, kept }, at) => [
              kept ? shorten(name, 32) : "This policy",
              ...columns.map(({ cells }) => cells[at]?.text),
            ])}
          />
          <p class="note">
            {sense.isReward ? "Higher" : "Lower"} scores are better.{" "}
            {describeOdds(comparison, odds?.[0], "This policy", sense)}{" "}
            <b>{describePrice(comparison, sense)}</b>
          </p>
        </>
      )}
      <h4>What this assumes</h4>
      <ul>
        {assumptionsOf(findings, sense).map((text) => (
          <li key={text}>{text}</li>
        ))}
        {isGuarantee && (
          <li>
            <b>No log can rule out a disaster that it never met.</b> If something worse than is
            assumed here can happen, the promise may fail.
          </li>
        )}
      </ul>
      {isGuarantee && evidence && (
        <>
          <h4>Where more data would help</h4>
          <p>{describeGaps(evidence, model)}</p>
        </>
      )}
      <p class="note">
        Computed by riskgrad {RELEASE}
        {isGuarantee &&
          ", with a Clopper–Pearson interval for each outcome and the worst case within them"}
        .
      </p>
    </article>
  );
}
