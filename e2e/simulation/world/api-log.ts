// Gives one Warren the API server's audit log, as `--kube-audit-log` does with a file.
import { KubeLog, type KubeLogNeeds } from "@/lib/record/audit/kube-log/kube-log";
import type { Acts } from "../people/acts";

const READ_EVERY = 500;
/** The log is polled only for this long after it changes, since polling throughout would slow the simulation down. */
const READ_FOR = 5000;

/** Reads the lines that are there already. Returns the function to call whenever a line is added. */
export function followApiLog(needs: KubeLogNeeds, { log }: Acts) {
  const { record, database, clock } = needs;
  const recent = database.all<{ id: number }>("SELECT id FROM audit WHERE source = 'outside' ORDER BY id");
  const kubeLog = new KubeLog(
    needs,
    recent.map(({ id }) => record.get(id)),
  );
  let next = 0;
  let until = 0;
  let isReading = false;
  const catchUp = () => {
    while (next < log.length) kubeLog.read(log[next++]);
  };
  function read() {
    catchUp();
    kubeLog.nameEntries();
    isReading = clock.elapsed() < until;
    if (isReading) clock.after(READ_EVERY, read);
  }
  function wake() {
    until = clock.elapsed() + READ_FOR;
    if (!isReading) clock.after(READ_EVERY, read);
    isReading = true;
  }
  catchUp();
  wake();
  record.on("entry", ({ source }) => {
    if (source === "outside") wake();
  });
  return wake;
}
