import os from "node:os";
import { parseArgs } from "node:util";
import { clientStatus } from "./client";
import { allComputes, drainWithComputes } from "./computes";
import { drives } from "./drives";
import { endedJobs } from "./ended-jobs";
import { bundle } from "./evidence";
import { fluxReports } from "./flux";
import { causeOfLargeJob, jobsPage } from "./jobs";
import { type Lab, startLab } from "./lab";
import { burst, churn, faultOnAll, manyStreams } from "./load";
import { startToReady, wholeFleet } from "./reads";
import { bigRecord } from "./record";
import { longHistory } from "./record-history";
import { rollPace, waitingSteps } from "./planned";
import { screens } from "./screens";
import { wall } from "./wall";
import { drainAndUndrain, oneDrain } from "./writes";

const { values } = parseArgs({
  options: {
    rabbits: { type: "string", default: "704" },
    "churn-minutes": { type: "string", default: "15" },
    only: { type: "string" },
  },
});

const MEASURES: Record<string, (lab: Lab) => Promise<void>> = {
  fleet: wholeFleet,
  client: clientStatus,
  start: startToReady,
  screens,
  wall,
  drives,
  drain: drainAndUndrain,
  one: oneDrain,
  bundle,
  waiting: waitingSteps,
  roll: rollPace,
  computes: drainWithComputes,
  "all-computes": allComputes,
  streams: manyStreams,
  burst,
  fault: faultOnAll,
  record: bigRecord,
  history: longHistory,
  cause: causeOfLargeJob,
  jobs: jobsPage,
  ended: endedJobs,
  flux: fluxReports,
  memory: (lab) => churn(lab, Number(values["churn-minutes"])),
};

const chosen = (values.only?.split(",") ?? Object.keys(MEASURES)).map((name) => {
  const measure = MEASURES[name];
  if (!measure) throw new Error(`--only takes ${Object.keys(MEASURES).join(", ")}`);
  return measure;
});

const lab = await startLab(Number(values.rabbits));
console.log(
  `${values.rabbits} rabbits, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, Node ${process.version}\n`,
);
console.log("| Measure | Warren | Beside it |\n|---|---|---|");
try {
  for (const measure of chosen) await measure(lab);
} finally {
  await lab.cluster.stop();
}
