// What keeps a step from beginning, whatever the limits say. What has begun is always carried through.
import type { Waiting } from "@/lib/actions/progress";
import { waitForTime } from "@/lib/scheduling/timing";
import { awaitsApproval, type Operation, type Step } from "@/lib/operations/operation";
import { hasBegun } from "@/lib/operations/step-progress";
import { isNodeDown } from "@/lib/model/pods/pods";
import type { Services } from "./services";

const wait = (on: Waiting["on"], waitsFor: string): Waiting => ({ on, waitsFor, expectedAt: null });

/** The calendar wakes an operation's rabbits when this changes. */
export function gateOfOperation(operation: Operation, now: number): Waiting | undefined {
  if (awaitsApproval(operation)) return wait("approval", "a second person to approve it");
  if (operation.paused) return wait("paused", "the operation to be resumed");
  return waitForTime(operation.request, now);
}

/** A roll cancels nothing, and gives no place to a rabbit that could not get on. */
function gateOfRoll({ operations, cache }: Services, { id, rabbit: name }: Step): Waiting | undefined {
  const other = operations.underWayOn(name).find((step) => step.id !== id)?.operation.request;
  if (other) return wait("operation", `the ${other.action} by ${other.actor} to end`);
  const rabbit = cache.rabbit(name);
  if (rabbit && isNodeDown(rabbit)) return wait("software", "its Node to be Ready");
  const lags = rabbit && !rabbit.disabled && rabbit.storage.status === "Disabled";
  return lags ? wait("status", "NNF to report that it is enabled") : undefined;
}

export function gateOf(services: Services, step: Step): Waiting | undefined {
  const { operation } = step;
  if ((!operation.request.planned && !operation.paused) || hasBegun(step)) return undefined;
  const gate = gateOfOperation(operation, services.clock.now());
  return gate ?? (operation.request.action === "roll" ? gateOfRoll(services, step) : undefined);
}
