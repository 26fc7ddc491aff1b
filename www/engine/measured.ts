// The names of what a lesson can ask about a lab.

export const NUMBERS = [
  "value",
  "optimum",
  "gap",
  "mean",
  "totalRisk",
  "bound",
  "mismatch",
  "firstOrder",
  "policyResidual",
  "constraintResidual",
  "success",
  "meanCost",
  "secondMoment",
  "alpha",
  "weight",
  "order",
  "radius",
  "tau",
  "iteration",
  "theta",
  "startTheta",
  "optimalTheta",
  "nashGap",
] as const;

/** These are names, and not numbers. */
export const WORDS = [
  "objective",
  "distance",
  "rectangular",
  "algorithm",
  "escape",
  "axis",
] as const;

export const MEASURED = [...NUMBERS, ...WORDS];

export type Measured = (typeof MEASURED)[number];

/** A quantity that the lab does not have, such as the radius of CVaR, is undefined. */
export type Values = Record<string, number | string | undefined>;

export function axisName({ state, action }: { state: string; action: string }): string {
  return `${action} in ${state}`;
}
