// Creates the demo's fleet: healthy rabbits, one example of each kind of trouble, and jobs.
import { minutesAgo } from "@/lib/demo/timestamps";
import { addPersistent, addSystemStorage } from "./allocations";
import { disableAsFlux, drainAsNnfTool, powerOffWithoutDrain, type ClientAt } from "./demo-trouble";
import { crashLoop, setRelease } from "./evidence";
import { changeDrive, failDrive, fence, setFirmware, setLink } from "./faults";
import { addJob, fluxId, USER_IDS, type JobOptions } from "./jobs";
import { addStuckJobs } from "./jobs-stuck";
import { addRabbit, rabbitLayout, setSystemConfiguration, type RabbitLayout } from "./rabbits";
import { addDaemonSet, NNF_DAEMON_SETS, type Workload } from "./workloads";

const SITE_DAEMON_SETS: Workload[] = [
  { namespace: "kube-system", name: "kube-proxy", tolerations: [{ operator: "Exists" }] },
  { namespace: "monitoring", name: "log-shipper", nodeSelector: { cabinet: "x1000" } },
];

const JOB_STATES = ["PreRun", "PreRun", "DataIn", "PreRun", "PreRun", "DataOut", "PreRun", "PreRun", "Setup"];
const EIGHTHS = 8;
const LARGEST_ROLL = 24;

const layoutAt = (index: number) => rabbitLayout(`rabbit${201 + index}`, index);
const namesOf = (layouts: RabbitLayout[]) => layouts.map(({ name }) => name);

function addJobOn(clientAt: ClientAt, layouts: RabbitLayout[], minutes: number, options: Partial<JobOptions>) {
  const submitted = minutesAgo(minutes + 2);
  return addJob(clientAt(submitted).as("OpenAPI-Generator"), {
    id: fluxId(submitted, Number(layouts[0]?.name.replace(/\D/g, ""))),
    rabbits: namesOf(layouts),
    computes: options.state === "Setup" ? [] : layouts.flatMap(({ computes }) => computes),
    since: minutesAgo(minutes),
    ...options,
  });
}

/** Puts jobs on about half of the rabbits: one to three for a job, then as many left idle, and so on. */
async function addOrdinaryJobs(clientAt: ClientAt, layouts: RabbitLayout[]) {
  for (let job = 0, first = 0; first < layouts.length; job++) {
    const size = (job % 3) + 1;
    const state = JOB_STATES[job % JOB_STATES.length];
    const running = state === "PreRun";
    await addJobOn(clientAt, layouts.slice(first, first + size), running ? 3 + ((job * 47) % 410) : 0.2, {
      state,
      ready: running,
      user: USER_IDS[job % USER_IDS.length],
      tebibytes: 1 + ((job * 5) % 12),
    });
    first += size * 2;
  }
}

/** The rabbits that exhibits.ts works on: one with a dead drive, some to roll, and a cabinet whose drain is planned. */
export type Scene = { deadDrive: { rabbit: string; since: Date }; toRoll: string[]; cabinet: string[] };

export async function seedDemoFleet(clientAt: ClientAt, count: number): Promise<Scene> {
  if (!Number.isInteger(count) || count < EIGHTHS) throw new RangeError(`The demo needs at least ${EIGHTHS} rabbits`);
  const layouts = Array.from({ length: count }, (_, index) => layoutAt(index));
  const installed = minutesAgo(41 * 24 * 60);
  const installer = clientAt(installed).as("manager");
  const workloads = [...NNF_DAEMON_SETS, ...SITE_DAEMON_SETS];
  const daemonSets = await Promise.all(workloads.map((workload) => addDaemonSet(installer, workload)));
  for (const layout of layouts) await addRabbit(installer, layout, daemonSets, installed);
  await setSystemConfiguration(installer, layouts);
  await setRelease(installer, "v0.1.20");

  // Each kind of trouble goes into a different eighth of the fleet, so that no rabbit gets two, whatever the fleet's
  // size.
  const width = Math.floor(count / EIGHTHS);
  const pick = (eighth: number, offset: number) => layoutAt(eighth * width + (offset % width));
  const badDrive = pick(0, 6);
  const disabled = pick(1, 3);
  const lustre = pick(2, 0);
  const drained = pick(3, 5);
  const badLink = pick(4, 2);
  const poweredOff = pick(5, 7);
  const fenced = pick(6, 1);

  await disableAsFlux(clientAt, disabled.name);
  await drainAsNnfTool(clientAt, drained.name);
  await powerOffWithoutDrain(clientAt, poweredOff.name);
  await fence(clientAt(minutesAgo(19)), fenced.name);
  await crashLoop(installer, fenced.name);
  const deadDrive = { rabbit: badDrive.name, since: minutesAgo(310) };
  await failDrive(clientAt(deadDrive.since), badDrive.name, 11);
  await setLink(clientAt(minutesAgo(75)), badLink.name, badLink.computes[5] ?? "", "Offline");
  await setLink(clientAt(minutesAgo(52)), badLink.name, badLink.computes[9] ?? "", "Fenced");
  await changeDrive(installer, lustre.name, 4, { wearLevel: 91 });
  await changeDrive(installer, lustre.name, 9, { wearLevel: 78 });

  const consumer = await addJobOn(clientAt, [badLink], 9 * 60, {
    rabbits: [],
    user: USER_IDS[5],
    directives: ["#DW persistentdw name=climate-runs"],
  });
  const lustreRabbits = [...new Set(namesOf([lustre, pick(2, 1)]))];
  await addPersistent(clientAt(minutesAgo(12 * 24 * 60)), {
    name: "climate-runs",
    rabbits: lustreRabbits,
    consumers: [consumer],
  });
  await addSystemStorage(installer, {
    name: "node-local-swap",
    rabbits: [...new Set(namesOf([pick(0, 0), pick(0, 1)]))],
  });

  const unavailable = namesOf([disabled, drained, poweredOff, fenced, badDrive, badLink]);
  const available = layouts.filter(({ name }) => !unavailable.includes(name));
  // The stuck jobs never end, so their rabbits are taken off the list.
  const forStuckJobs = available.splice(-Math.min(11, Math.floor(available.length / 2)));
  await addStuckJobs(clientAt, forStuckJobs, badDrive.name);
  // Some rabbits get older firmware, for a visitor to roll. They must hold nothing permanent, or the roll would not
  // end.
  const rollable = namesOf(available).filter((name) => !lustreRabbits.includes(name));
  for (const name of rollable.slice(-width)) await setFirmware(installer, name, "1TCRS103");
  await addOrdinaryJobs(clientAt, available);

  // The demo's own roll keeps clear of the rabbits that the runbooks have a visitor act on: the first, second and fifth
  // eighths, and those with older firmware. The smallest fleets have no rabbit to spare, so there it takes one that is
  // disabled anyway.
  const spare = rollable.slice(0, -width);
  const fourthEighth = namesOf(layouts.slice(3 * width, 4 * width)).filter((name) => spare.includes(name));
  return {
    deadDrive,
    toRoll: [fourthEighth, spare].find(({ length }) => length > 0)?.slice(0, LARGEST_ROLL) ?? [disabled.name],
    cabinet: namesOf(layouts.filter(({ labels }) => labels.cabinet === lustre.labels.cabinet)),
  };
}
