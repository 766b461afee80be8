// The one table of checks. To add a problem, add its code to CODES in codes.ts. The type check then fails here until
// one of the groups below has a check for it.
import { groupBy } from "@/lib/common/collections";
import type { Check, CheckOf } from "./check";
import { COMPUTE_CHECKS } from "./checks/compute-checks";
import type { Topic } from "./facts";
import { HARDWARE_CHECKS } from "./checks/hardware-checks";
import { FILE_SYSTEM_CHECKS, JOB_CHECKS, LEFT_BY_JOBS_CHECKS } from "./checks/job-checks";
import { MAINTENANCE_CHECKS } from "./checks/maintenance-checks";
import { CONTROLLER_CHECKS, SYSTEM_STORAGE_CHECKS } from "./checks/nnf-checks";
import { NODE_CHECKS } from "./checks/node-checks";
import { CODES } from "./codes";
import { type Code, hasBeenRead, type Problem } from "./problem";
import { OPERATION_CHECKS, SET_UP_CHECKS, VERSION_CHECKS, WARREN_CHECKS } from "./checks/site-checks";
import { SOFTWARE_CHECKS } from "./checks/software-checks";
import { WORK_CHECKS } from "./checks/work-checks";

export const CHECKS: Record<Code, Check> = {
  ...NODE_CHECKS,
  ...SOFTWARE_CHECKS,
  ...HARDWARE_CHECKS,
  ...COMPUTE_CHECKS,
  ...CONTROLLER_CHECKS,
  ...SYSTEM_STORAGE_CHECKS,
  ...MAINTENANCE_CHECKS,
  ...WORK_CHECKS,
  ...LEFT_BY_JOBS_CHECKS,
  ...JOB_CHECKS,
  ...FILE_SYSTEM_CHECKS,
  ...OPERATION_CHECKS,
  ...VERSION_CHECKS,
  ...WARREN_CHECKS,
  ...SET_UP_CHECKS,
};

const BY_TOPIC = groupBy(
  CODES.map((code) => ({ code, check: CHECKS[code] })),
  ({ check }) => check.about,
);

/**
 * The checks for one topic. The cast is safe as they are grouped by their own `about`, which the types cannot express.
 */
export const checksAbout = <About extends Topic>(topic: About) =>
  (BY_TOPIC.get(topic) ?? []) as unknown as { code: Code; check: CheckOf<About> }[];

export const isOfOperation = ({ code }: Problem) => CHECKS[code].isOfOperation === true;

export const isUnfinishedWork = ({ code }: Problem) => CHECKS[code].isUnfinishedWork === true;

/**
 * Whether failed work is not yet acknowledged. It may have left firmware half written, so a person must look at it
 * before anyone cuts the power.
 */
export const hasUnreadFailure = (problems: Problem[]) =>
  problems.some((problem) => isUnfinishedWork(problem) && !hasBeenRead(problem));

export const comesAndGoes = ({ code, seen }: Problem) => seen && CHECKS[code].comesAndGoes === true;

export const guardsRestore = ({ code, harm }: Problem) => harm !== null && CHECKS[code].guardsRestore === true;
