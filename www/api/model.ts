import type {
  CertifyOptions,
  EstimateGradientOptions,
  ExampleOptions,
  FindTrapsOptions,
  ImportOptions,
  LandscapeOptions,
  Objective,
  Policy,
  SimulateOptions,
  SolveOptions,
  TrainOptions,
} from "../../pkg/options.js";
import type {
  Certificate,
  Estimate,
  Evaluation,
  Landscape,
  ModelDocument,
  Simulation,
  Solution,
  Traps,
} from "../../pkg/riskgrad.js";
import { admit, json, RawModel } from "./bindings.js";
import { Handle } from "./handle.js";
import { optionsAndPolicy, policyArgument } from "./policy.js";
import { Run } from "./run.js";

function text(name: string, value: unknown): string {
  if (typeof value === "string") return admit(value);
  const found = value instanceof Object ? value.constructor.name : String(value);
  throw new Error(`${name} must be a string, but found ${found}`);
}

function textOrData(name: string, value: unknown): string {
  const isBytes = ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
  return typeof value === "object" && !isBytes ? json(value) : text(name, value);
}

/** A finite, discounted Markov decision process with costs. It never changes. */
export class Model {
  /** The rows of a policy, in order. */
  readonly states: string[];
  /** The columns of a policy, in order. */
  readonly actions: string[];
  readonly #handle: Handle<RawModel>;

  private constructor(raw: RawModel) {
    if (!(raw instanceof RawModel)) {
      throw new Error("make a Model with Model.fromJSON, fromCSV, fromGymnasium or example");
    }
    this.#handle = new Handle("model", raw);
    this.states = raw.states();
    this.actions = raw.actions();
  }

  static fromJSON(model: string | object): Model {
    return new Model(RawModel.read(textOrData("model", model), "model", "{}"));
  }

  /** Reads one outcome from each row. Rewards become negative costs. */
  static fromCSV(csv: string, options: ImportOptions): Model {
    return new Model(RawModel.read(text("the CSV", csv), "csv", json(options ?? {})));
  }

  /** Reads `env.unwrapped.P`. Rewards become negative costs. */
  static fromGymnasium(table: string | object, options: ImportOptions): Model {
    return new Model(
      RawModel.read(textOrData("the table", table), "gymnasium", json(options ?? {})),
    );
  }

  static example<Name extends keyof ExampleOptions>(
    name: Name,
    options?: ExampleOptions[Name],
  ): Model {
    return new Model(RawModel.example(text("the example's name", name), json(options ?? {})));
  }

  toJSON(): ModelDocument {
    return JSON.parse(this.#handle.raw.toJson());
  }

  /** The outcomes and state costs. Pass the discount and the start again when reading it. */
  toCSV(): string {
    return this.#handle.raw.toCsv();
  }

  /** A policy's values, exact gradient and occupancy, and the adversary's answer to it. */
  evaluate(objective: Objective, policy: Policy): Evaluation {
    return this.#handle.raw.evaluate(json(objective), policyArgument(policy));
  }

  /** The optimal values, a policy that attains them, and a proven bound on their error. */
  solve(objective: Objective, options: SolveOptions = {}): Solution {
    return this.#handle.raw.solve(json(objective), json(options));
  }

  /** The objective over a one- or two-dimensional slice of policy space. */
  landscape(objective: Objective, slice: LandscapeOptions): Landscape {
    return this.#handle.raw.landscape(json(objective), ...optionsAndPolicy(slice));
  }

  /** How far a policy can be from optimal, and why descent would stop there (Lemma 5.3). */
  certify(objective: Objective, policy: Policy, options: CertifyOptions = {}): Certificate {
    return this.#handle.raw.certify(json(objective), policyArgument(policy), json(options));
  }

  /** The softmax gradient, estimated from episodes alone. */
  estimateGradient(
    objective: Objective,
    policy: Policy,
    options: EstimateGradientOptions = {},
  ): Estimate {
    return this.#handle.raw.estimateGradient(
      json(objective),
      policyArgument(policy),
      json(options),
    );
  }

  /** Where projected gradient descent ends, from many random starts. */
  findTraps(objective: Objective, options: FindTrapsOptions = {}): Traps {
    return this.#handle.raw.findTraps(json(objective), json(options));
  }

  /** The discounted total cost of sampled episodes. */
  simulate(policy: Policy, options: SimulateOptions = {}): Simulation {
    return this.#handle.raw.simulate(policyArgument(policy), json(options));
  }

  train(objective: Objective, options: TrainOptions): Run {
    return new Run(this.#handle.raw.train(json(objective), ...optionsAndPolicy(options)));
  }

  /** Frees the model's memory now, without waiting for the garbage collector. */
  dispose(): void {
    this.#handle.dispose();
  }
}
