// A roll takes a rabbit out, waits for the work, checks it and puts it back. It disables the rabbit before it drains it
// and enables it last, so that neither a Node that loses its taints nor a failed check can give it to Flux.
import { present } from "@/lib/common/collections";
import type { NoteKind } from "@/lib/model/outages/notes";
import { hasFirmware, missingAfterWork } from "./roll-check";
import { type Situation, type Stage, will } from "./situation";
import { drainStages, stages, undrainStages } from "./stages";

/** Whether the rabbit is disabled, or drained, by this very operation. */
function isOwnOutage({ rabbit: { notes }, operation }: Situation<never>, kind: NoteKind): boolean {
  return operation !== undefined && notes[kind]?.current === true && notes[kind].stamp?.operation === operation.id;
}

/**
 * Another's drain is theirs to lift, and keeps off the pods that the check needs. Whose it is can change until the work
 * begins: someone may drain the rabbit first, or a job may make the roll lift the half drain that it found.
 */
export function staysDrained(situation: Situation<never>): boolean {
  const { rabbit, roll, made } = situation;
  if (roll?.workFrom) return roll.before?.drained === true;
  const foundDrained = roll?.before?.drained !== false && !will(made, "lift");
  return rabbit.drained && (foundDrained || !isOwnOutage(situation, "drain"));
}

function goingOut(situation: Situation<"jobs" | "pods">): Stage[] {
  const { rabbit, policy } = situation;
  const disables = !rabbit.disabled && !(rabbit.drained && staysDrained(situation));
  const disabled = { ...rabbit, disabled: rabbit.disabled || disables };
  // A Node that is replaced during the work is gone for a while.
  const drains = policy.nodeTaint && (rabbit.node !== null || !situation.roll?.workFrom);
  return present<Stage>([
    disables && { kind: "disable" },
    ...(drains ? drainStages({ ...situation, rabbit: disabled }) : []),
    !policy.nodeTaint && rabbit.jobs?.length !== 0 && { wait: "jobs" },
  ]);
}

function untilWork(situation: Situation<"jobs" | "pods">): Stage[] {
  const out = goingOut(situation);
  const undrains = situation.policy.nodeTaint && !staysDrained(situation);
  return present<Stage>([
    ...out,
    { wait: "safe" },
    { wait: "work" },
    undrains && { kind: "undrain" },
    undrains && { kind: "clear-drain-note" },
    !staysDrained(situation) && { wait: "check" },
    (will(out, "disable") || isOwnOutage(situation, "disable")) && { kind: "enable" },
  ]);
}

function afterWork(situation: Situation<"pods" | "daemons" | "nnfNode">): Stage[] {
  const { rabbit } = situation;
  const enable = present<Stage>([isOwnOutage(situation, "disable") && { kind: "enable" }]);
  if (staysDrained(situation)) return enable;
  const undrain = undrainStages(situation).filter((stage) => !will([stage], "undrain-csi"));
  if (!rabbit.disabled) return will(undrain, "undrain") ? [{ kind: "disable" }, ...undrain] : undrain;
  const unchecked = undrain.length > 0 || missingAfterWork(situation).length > 0;
  return present<Stage>([...undrain, unchecked && { wait: "check" }, ...enable]);
}

export const ROLL = stages(["jobs", "pods", "daemons", "nnfNode"], (situation) => {
  const { rabbit, roll, made, makesRoom } = situation;
  if (roll?.failure) {
    const isOwn = isOwnOutage(situation, "disable") || isOwnOutage(situation, "drain");
    return isOwn && !will(made, "note-failure") ? [{ kind: "note-failure" }] : [];
  }
  if (roll?.workedAt) return afterWork(situation);
  if (makesRoom && rabbit.jobs?.length && !rabbit.drained && isOwnOutage(situation, "disable"))
    return [{ kind: "enable" }];
  const isUntouched = !roll?.workFrom && !rabbit.drained && !isOwnOutage(situation, "disable");
  return hasFirmware(situation) && (isUntouched || !roll) ? [] : untilWork(situation);
});
