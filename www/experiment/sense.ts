// Whether the page speaks of costs or of rewards. The model, the results and all reasoning about
// them stay in costs. A number is turned only where it is written, typed or laid along an axis.

import { show } from "../widgets/format.js";

/** The words that depend on the sense. Each is looked up by its form for costs. */
const FOR_REWARDS = {
  cost: "reward",
  Cost: "Reward",
  costs: "rewards",
  costlier: "poorer",
  Minimise: "Maximise",
  min: "max",
  max: "min",
  minimum: "maximum",
  minima: "maxima",
  descent: "ascent",
  Descent: "Ascent",
  lower: "raise",
  lowers: "raises",
  raises: "lowers",
  lifts: "lowers",
  above: "below",
  below: "above",
  high: "low",
  higher: "lower",
  most: "least",
  least: "most",
  top: "bottom",
  bottom: "top",
  valley: "ridge",
  ridge: "valley",
  climbs: "descends",
};

type Word = keyof typeof FOR_REWARDS;

export interface Sense {
  isReward: boolean;
  /** A cost as it is shown, and also a shown number as a cost. */
  of(cost: number): number;
  /** A cost, a value or a slope as text. Gaps and errors are sizes, and use the plain `show`. */
  show(cost: number, digits?: number): string;
  words: Record<Word, string>;
}

export const COSTS: Sense = {
  isReward: false,
  of: (cost) => cost,
  show,
  words: Object.fromEntries(Object.keys(FOR_REWARDS).map((word) => [word, word])) as Sense["words"],
};

export const REWARDS: Sense = {
  isReward: true,
  // Subtracting from 0 never gives −0.
  of: (cost) => 0 - cost,
  show: (cost, digits) => show(0 - cost, digits),
  words: FOR_REWARDS,
};
