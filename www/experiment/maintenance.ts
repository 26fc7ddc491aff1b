// A made-up maintenance log, as counts. The machine has failed when worn, but never in its six runs when
// critical.

import type { Draft } from "./document.js";

type Step = [from: string, action: string, to: string, cost: number, count: number, tries: number];

const STEPS: Step[] = [
  ["good", "run", "good", 0, 3600, 4000],
  ["good", "run", "worn", 0, 400, 4000],
  ["worn", "run", "worn", 1, 1200, 1400],
  ["worn", "run", "critical", 1, 190, 1400],
  ["worn", "run", "broken", 100, 10, 1400],
  ["worn", "service", "good", 15, 200, 200],
  ["critical", "run", "critical", 2, 6, 6],
  ["critical", "service", "good", 25, 190, 190],
  ["broken", "repair", "good", 30, 10, 10],
];

export const MAINTENANCE: Draft = {
  format: "riskgrad-model",
  version: 3,
  name: "Maintenance log",
  discount: 0.9,
  states: ["good", "worn", "critical", "broken"],
  actions: ["run", "service", "repair"],
  start: { good: 1 },
  transitions: STEPS.map(([from, action, to, cost, count, tries]) => ({
    from,
    action,
    to,
    probability: count / tries,
    cost,
    count,
  })),
  layout: {
    positions: {
      good: [0.06, 0.3],
      worn: [0.52, 0.12],
      critical: [0.94, 0.5],
      broken: [0.4, 0.95],
    },
  },
};
