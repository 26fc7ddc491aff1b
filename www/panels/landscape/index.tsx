// The objective over a slice of policy space, with a handle on the policy.

import type { JSX } from "preact";
import { useCallback, useMemo, useState } from "preact/hooks";
import type { Axis, Landscape } from "../../api/bindings.js";
import { can } from "../../api/capabilities.js";
import type { PolicyRows } from "../../engine/trace.js";
import { moveTo, shareOf } from "../../experiment/policy.js";
import { stationaryAt } from "../../experiment/schedule.js";
import type { Sense } from "../../experiment/sense.js";
import { type Drag, Plot } from "../../plot/plot.js";
import { distance, type Frame, type XY } from "../../plot/shapes.js";
import { NumberField } from "../../widgets/fields.js";
import type { Rows } from "../../widgets/files.js";
import { clamp } from "../../widgets/format.js";
import { useSense } from "../../widgets/host.js";
import { Menu } from "../../widgets/overlays.js";
import { useSession, useSteady, useTask } from "../frame/context.js";
import { Panel } from "../frame/panel.js";
import { actionsIn, SliceChooser } from "./chooser.js";
import { drawContours, drawPlaneHandle, planeOf } from "./contours.js";
import { axisName, curveChart, drawCurve, drawCurveHandle } from "./curve.js";
import { useGhosts } from "./ghosts.js";
import { areClose, type Scene, survey, useAxes } from "./slice.js";
import { Summary } from "./summary.js";

/** Each key's move along the two axes, in hundredths. */
const KEYS: Record<string, XY> = {
  ArrowRight: [1, 0],
  ArrowLeft: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  Home: [-100, 0],
  End: [100, 0],
};

function tabulate(
  axes: Axis[],
  { coordinates, values, slopes, basins }: Landscape,
  { of }: Sense,
): Rows {
  const names = axes.map(({ state, action }) => `${action} in ${state}`);
  return [
    [...names, "value", ...names.map((name) => `slope along ${name}`), "basin"],
    ...Array.from(values, (value, cell) => [
      ...coordinates.map((along) => along[cell]),
      of(value),
      ...slopes.map((along) => of(along[cell] ?? 0)),
      basins[cell],
    ]),
  ];
}

export function LandscapePanel(): JSX.Element {
  const session = useSession();
  const {
    optimum,
    run: { value: run },
  } = session.results;
  const position = session.subject.position.value;
  const [axes, suggestion] = useAxes();
  const sense = useSense();
  const [hovered, setHovered] = useState<XY>();
  // A drag to the edge loses the other actions' proportions, so the slice is held while it lasts.
  const [held, hold] = useState<PolicyRows>();

  const model = position?.model;
  const solved = session.results.best.value;
  const best = useMemo(
    () => (solved && solved.model === model ? stationaryAt(solved, 0) : undefined),
    [solved, model],
  );
  const isSolvable = can(position?.objective, "optimum");
  const through = session.view.value.throughOptimum && isSolvable ? best : position?.policy;
  const anchor = useMemo(
    () => model && axes && through && moveTo(model, through, axes, [0, 0]),
    [model, axes, through],
  );
  const base = useSteady(held ?? anchor, areClose);
  const coordinatesOf = (policy: PolicyRows): number[] =>
    model && axes ? axes.map((axis) => shareOf(model, policy, axis)) : [];
  const at = position ? coordinatesOf(position.policy) : [];
  const policy = useMemo(
    () => model && axes && base && moveTo(model, base, axes, at),
    [model, axes, base, ...at.concat(0, 0).slice(0, 2)],
  );

  const surveyed = useTask(
    position &&
      axes &&
      base && { model: position.model, objective: position.objective, axes, base },
    survey,
  );
  const descent = useTask(
    model && run && axes && policy && { model, run, axes, policy },
    (solver, { run, axes, policy }) => solver.run("path", { run: { ...run, policy }, axes }),
  );

  const shown =
    surveyed.answer.value?.input.axes === axes ? surveyed.answer.value?.output : undefined;
  const { ghosts, dialled, extras } = useGhosts(axes, base, surveyed);
  const others =
    model && axes
      ? actionsIn(model, axes[0]?.state ?? "").filter(
          (action) => !axes.some((axis) => axis.action === action),
        )
      : [];
  const rest = others.length === 1 ? (others[0] as string) : "the others";
  const background = useCallback(
    (frame: Frame) => {
      if (!axes || !shown) return [];
      return axes.length === 1
        ? drawCurve(frame, { axes, landscape: shown }, ghosts)
        : drawContours(frame, planeOf(frame, axes, rest), shown);
    },
    [axes, shown, ghosts, rest],
  );
  if (!model || !axes || !shown || !base) {
    const canChoose = model?.uniform.some((row) => row.some((even) => even > 0 && even < 1));
    return (
      <Panel tasks={[suggestion, surveyed]}>
        {model && !canChoose && <p class="empty">A landscape needs a state with two actions.</p>}
      </Panel>
    );
  }

  const fixed =
    session.lockOn("policy") || (session.store.faults.value.length > 0 && "The model has a fault.");
  const scene: Scene = {
    axes,
    landscape: shown,
    at,
    began:
      session.subject.isRun.value && session.results.trained.value?.progress.iteration
        ? coordinatesOf(run?.policy ?? model.uniform)
        : undefined,
    invites:
      !fixed && !session.store.past.value.some(({ id }) => id === session.store.opened.value),
    path: descent.answer.value?.input.axes === axes ? descent.answer.value.output : undefined,
  };
  const isCurve = axes.length === 1;
  /** In a triangle, the axis that `leads` pushes the other aside. */
  const move = (to: readonly number[], gesture: unknown, leads = 0): void => {
    const next = axes.map((_, axis) => clamp(Number((to[axis] ?? 0).toPrecision(12)), 0, 1));
    if (axes[0]?.state === axes[1]?.state)
      next[1 - leads] = Math.min(next[1 - leads] ?? 0, 1 - (next[leads] ?? 0));
    session.runs.restart({ policy: moveTo(model, base, axes, next) }, gesture);
  };
  const press = (first: XY, frame: Frame): Drag => {
    const locate = isCurve
      ? ([x]: XY) => [curveChart(frame, scene, ghosts).x.invert(x)]
      : planeOf(frame, axes, rest).locate;
    const gesture = Symbol();
    const drag = {
      move: (to: XY) =>
        move(
          locate(to).map((share) => Math.round(200 * share) / 200),
          gesture,
        ),
      end: () => hold(undefined),
    };
    hold(base);
    setHovered(undefined);
    drag.move(first);
    return drag;
  };
  const onKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const [right, up] = KEYS[key] ?? [0, 0];
    if (!right && !up) return false;
    const stride = shiftKey ? 0.1 : 0.01;
    move(
      (isCurve ? [right + up] : [right, up]).map((steps, axis) => (at[axis] ?? 0) + stride * steps),
      "keys",
      up && !isCurve ? 1 : 0,
    );
    return true;
  };
  return (
    <Panel
      tasks={[surveyed, dialled]}
      extras={
        session.view.value.throughOptimum ? [descent, optimum, ...extras] : [descent, ...extras]
      }
      tools={
        <Menu label="Slice">
          <SliceChooser model={model} axes={axes} />
        </Menu>
      }
    >
      <Plot
        name="Landscape"
        lines={19}
        background={background}
        draw={(frame) =>
          isCurve
            ? drawCurveHandle(frame, scene, ghosts, hovered)
            : drawPlaneHandle(frame, planeOf(frame, axes, rest), scene, hovered)
        }
        data={() => tabulate(axes, shown, sense)}
        onPress={fixed ? undefined : press}
        isHandle={(where, frame) =>
          !isCurve &&
          distance(planeOf(frame, axes, rest).place([at[0] ?? 0, at[1] ?? 0]), where) < 2 * frame.em
        }
        onKey={fixed ? undefined : onKey}
        onHover={(where) => {
          setHovered(where);
          return fixed ? undefined : "grab";
        }}
        aria={
          isCurve && !fixed
            ? {
                role: "slider",
                "aria-label": `Landscape: ${axisName(axes[0] as Axis)}`,
                "aria-valuemin": 0,
                "aria-valuemax": 1,
                "aria-valuenow": Number(at[0]?.toFixed(4)),
              }
            : undefined
        }
      >
        {axes.map((_, axis) => {
          const name = isCurve ? "θ" : `θ${"₁₂"[axis]}`;
          return (
            <span class="inline" key={name}>
              {name} ={" "}
              <NumberField
                label={name}
                value={at[axis]}
                bounds={[0, 1]}
                step={0.01}
                digits={3}
                disabled={fixed}
                onChange={(to, gesture) => move(at.with(axis, to), gesture, axis)}
              />
            </span>
          );
        })}
        <Summary {...scene} />
      </Plot>
    </Panel>
  );
}
