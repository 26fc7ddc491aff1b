// The names of the numbers that a lesson can ask the core for.

export const MEASURED = [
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
] as const;

export type Measured = (typeof MEASURED)[number];
