import fs from "node:fs";
import { pastJob } from "@/lib/demo/ended-jobs";
import { Database } from "@/lib/store/database";
import { writeEndedJob } from "@/lib/store/ended-job-rows";
import { recordIn } from "@/lib/store/folder";
import type { Warren } from "../support/warren";
import { median, megabytes, ms, range, repeat, report, sideBySide, timed } from "./figures";
import { launchBrowser, timeToFirstRows } from "./first-rows";
import { type Lab, processorTime, residentBytes } from "./lab";

const [DAYS, A_DAY, USERS] = [90, 5000, 300];
const DAY = 86_400_000;
const PAGES = ["/", "/jobs", "/storage", "/rabbits/rabbit2", "/drives", "/audit"];

/** Most jobs have one to four rabbits, one in 50 has 32, and one a day has them all. One in 40 has an error. */
function fill({ names, fleet }: Lab, folder: string): string {
  const rabbits = names.map((name) => ({ name, computes: fleet.computes(name).map((compute) => ({ name: compute })) }));
  const database = new Database(folder);
  const now = Date.now();
  let middle = "";
  for (const day of range(DAYS)) {
    database.transaction(() => {
      for (const at of range(A_DAY)) {
        const serial = day * A_DAY + at;
        const first = (serial * 7) % rabbits.length;
        const own = at === 0 ? rabbits : rabbits.slice(first, first + (at % 50 === 0 ? 32 : 2 ** (at % 3)));
        const job = pastJob(serial, own, Math.round(now - (DAYS - 0.1) * DAY * (1 - serial / (DAYS * A_DAY))));
        const user = 1000 + ((serial * 13) % USERS);
        const lastError = at % 40 === 1 ? { text: "Disk quota exceeded", state: "DataOut", at: job.endedAt } : null;
        writeEndedJob(database, { ...job, user, userName: `user${user}`, lastError });
        if (day === DAYS / 2) middle = job.jobId;
      }
    }, "lazy");
  }
  database.close();
  return middle;
}

/** Among them are filters whose parts are common but never meet, which are the worst for an index. */
const searchesOf = ({ names }: Lab, id: string) => {
  const monthAgo = new Date(Date.now() - 30 * DAY).toISOString().slice(0, 10);
  return [
    "",
    `id=${id}`,
    "id=f2",
    "user=1007",
    "user=user1007",
    "user=nobody",
    "rabbit=rabbit7",
    "rabbit=rabbit[1-8]",
    `rabbit=rabbit[1-${names.length}]`,
    "rabbit=rabbit7&user=1007",
    "rabbit=rabbit[1-8]&user=5",
    `rabbit=rabbit[1-${names.length}]&user=5`,
    `rabbit=rabbit[1-${names.length}]&hadTrouble=true`,
    "hadTrouble=true",
    "hadTrouble=true&user=1007",
    `since=${monthAgo}&until=${monthAgo}`,
    `rabbit=rabbit7&until=${monthAgo}`,
  ];
};

async function comparePages(full: Warren, empty: Warren) {
  const browser = await launchBrowser();
  const pages = {
    "Fleet page": ["/", "/"],
    "Jobs page": ["/jobs", "/jobs"],
    "Ended jobs": ["/jobs?ended=true", "/jobs"],
  };
  try {
    for (const [what, [ours, theirs]] of Object.entries(pages)) {
      const [kept, none] = await sideBySide(
        5,
        () => timeToFirstRows(browser, full, ours),
        () => timeToFirstRows(browser, empty, theirs),
      );
      report(
        `${what}, to first rows`,
        ms(kept),
        `${theirs} with no jobs kept ${ms(none)}: ratio ${(kept / none).toFixed(2)}`,
      );
    }
  } finally {
    await browser.close();
  }
}

/** The server's own share of a page, which a busy machine blurs far less than the time in a browser. */
async function compareWork(full: Warren, empty: Warren) {
  const workOf = (warren: Warren) => async () => {
    const before = processorTime(warren.child.pid);
    await repeat(5, () => Promise.all(PAGES.map(async (path) => (await warren.api.fetch(path)).text())));
    return (processorTime(warren.child.pid) - before) / 5 / PAGES.length;
  };
  const [kept, none] = await sideBySide(9, workOf(full), workOf(empty));
  report(`Processor time for a page, over ${PAGES.length} pages`, ms(kept), `with no jobs kept ${ms(none)}`);
}

export async function endedJobs(lab: Lab) {
  const folder = lab.newFolder();
  const id = fill(lab, folder);
  report(
    `The record with ${(DAYS * A_DAY).toLocaleString("en-US")} ended jobs`,
    megabytes(fs.statSync(recordIn(folder)).size),
  );

  await lab.withWarren(async (full) => {
    const timeOf = async (path: string) => median(await repeat(5, () => timed(() => full.api.get(path))));
    const searches = searchesOf(lab, id);
    const times = await repeat(searches.length, (at) => timeOf(`/jobs?ended=true&limit=50&${searches[at]}`));
    const slowest = Math.max(...times);
    const beside = `slowest of ${times.length}: ${ms(slowest)} (${searches[times.indexOf(slowest)]})`;
    report("A search among them", ms(median(times)), beside);
    report("One of them by its id", ms(await timeOf(`/jobs/${id}`)));
    await lab.withWarren(async (empty) => {
      await compareWork(full, empty);
      await comparePages(full, empty);
      report(
        "Memory",
        megabytes(await residentBytes(full)),
        `with no jobs kept ${megabytes(await residentBytes(empty))}`,
      );
    });
  }, folder);
}
