// Gives one Warren the API server's audit log, as `--kube-audit-log` does with a file.
import { KubeLog, type KubeLogNeeds } from "@/lib/record/audit/kube-log/kube-log";
import type { Acts } from "../people/acts";

const READ_EVERY = 500;
/** Reading is dull unless there is news, so it goes on only for this long after some. */
const READ_FOR = 5000;

/** Reads what is there, and returns what is to be called for each new line. */
export function followApiLog(needs: KubeLogNeeds, { log }: Acts) {
  const { record, database, clock } = needs;
  const recent = database.all<{ id: number }>("SELECT id FROM audit WHERE source = 'outside' ORDER BY id");
  const kubeLog = new KubeLog(
    needs,
    recent.map(({ id }) => record.get(id)),
  );
  let [next, until, isReading] = [0, 0, false];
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
  record.on("entry", ({ source }) => source === "outside" && wake());
  return wake;
}
