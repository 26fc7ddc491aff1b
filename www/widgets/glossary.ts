// The field's terms in plain words, each with the lesson that teaches it.

export interface Definition {
  title: string;
  text: string;
  /** The name of a built-in lesson. */
  lesson: string;
}

export const GLOSSARY = {
  cvar: {
    title: "CVaR",
    text: "The conditional value at risk is the average of the worst share α of the outcomes. At α = 1 it is the mean, and at α = 0.05 it is the average of the worst 5%.",
    lesson: "risk",
  },
  value: {
    title: "V, the value",
    text: "The risk of everything that is still to come, from a state or from the start. Each step into the future counts γ times as much as the step before.",
    lesson: "nested",
  },
  adversary: {
    title: "The adversary",
    text: "A cautious objective acts as if an opponent could shift the odds toward bad outcomes, within a limit. The risk is the mean under those shifted odds.",
    lesson: "bridge",
  },
  xi: {
    title: "ξ, the reweighting",
    text: "The factor by which the adversary multiplies an outcome's probability. With ξ = 2 the outcome counts double, and with ξ = 0 it is ignored.",
    lesson: "nested",
  },
  worth: {
    title: "Worth",
    text: "What one outcome comes to: what the step itself pays or costs, plus the discounted value of the state that it leads to.",
    lesson: "nested",
  },
  correction: {
    title: "w, the correction",
    text: "How much more often a state is visited in the adversary's world than in the real one. It turns real episodes into an estimate of the gradient.",
    lesson: "samples",
  },
  nashGap: {
    title: "Nash gap",
    text: "What the policy and the adversary could gain in all, if each gave its best answer to the other. It is 0 only when both are optimal.",
    lesson: "robust",
  },
} satisfies Record<string, Definition>;

export type TermName = keyof typeof GLOSSARY;

/** How each term is written in a sentence. */
export const SPELLINGS: Record<string, TermName> = {
  CVaR: "cvar",
  adversary: "adversary",
  ξ: "xi",
  worth: "worth",
  "Nash gap": "nashGap",
};
