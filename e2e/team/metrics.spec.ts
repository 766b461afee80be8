import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { findOnPath } from "../cluster/binaries";
import { carryOut, expect, reaches, shows, test } from "../support/fixtures";
import type { Warren } from "../support/warren";
import { needs, run } from "../support/programs";
import { logOf, ROOT } from "./requests";

const ALERTS = path.join(ROOT, "deploy/alerts.yaml");
const DASHBOARD = path.join(ROOT, "deploy/grafana-dashboard.json");
const ONE_AT_A_TIME = ["--max-simultaneous-cordon", "1"];

const scrape = async (warren: Warren) => (await warren.api.fetch("/metrics")).text();

async function samples(warren: Warren): Promise<Record<string, number>> {
  const lines = [...(await scrape(warren)).matchAll(/^warren_(.+) (\S+)$/gm)];
  return Object.fromEntries(lines.map(([, series, value]) => [series, Number(value)]));
}

test("metrics and the log follow the fleet and what is done to it", async ({ fleet, cluster, warrens }) => {
  await fleet.addRabbits(3);
  await cluster.startControllers(["storage"]);
  await fleet.addPod("rabbit3", { namespace: "default", name: "stuck", finalizers: ["site.example/hold"] });
  await fleet.terminatePod("default", "stuck", 1);
  const warren = await warrens.start(ONE_AT_A_TIME);
  await carryOut(warren.api, "disable", "rabbit1", { reason: 'fan "noise"' });
  await shows(warren.api, "rabbit1", { disabled: true });
  await reaches(warren.api, await warren.api.start("disable", "rabbit2"), "waiting");

  await expect
    .poll(() => samples(warren))
    .toMatchObject({
      fleet_size: 3,
      'rabbits{state="ready"}': 2,
      'rabbits{state="disabled"}': 1,
      'rabbits{state="drained"}': 0,
      lingering_pods: 1,
      'limit_out{limit="1 of the fleet",group=""}': 1,
      'limit_allowed{limit="1 of the fleet",group=""}': 1,
      'operation_steps{state="waiting"}': 1,
      'outcomes_total{source="warren",action="disable",outcome="done"}': 1,
      // Prometheus sees no increase in a series that starts at 1.
      'outcomes_total{source="warren",action="drain",outcome="failed"}': 0,
      'watch_age_seconds{kind="storages"}': expect.any(Number),
      stale: 0,
      record_failing: 0,
    });

  await cluster.stopApiServer();
  await expect.poll(() => samples(warren)).toMatchObject({ stale: 1 });
  await warren.stop();
  const log = logOf(warren);
  for (const line of log) expect(line).toMatchObject({ level: expect.any(String), time: expect.stringMatching(/Z$/) });
  expect(log.filter(({ audit }) => audit?.outcome === "done")).toMatchObject([
    { msg: "audit", audit: { action: "disable", rabbit: "rabbit1", actor: "operator", reason: 'fan "noise"' } },
  ]);
  expect(log).toContainEqual(expect.objectContaining({ level: "warn", code: "unreachable" }));
});

test("promtool accepts the metrics, and the alerts fire on metrics that exist", async ({ fleet, warrens }) => {
  const promtool = needs("promtool", findOnPath("promtool"));
  await run(promtool, ["check", "rules", ALERTS]);
  await run(promtool, ["test", "rules", path.join(import.meta.dirname, "alert-cases.yaml")]);

  await fleet.addRabbits(1);
  await fleet.failDrive("rabbit1", 2);
  const warren = await warrens.start(ONE_AT_A_TIME);
  const input = await scrape(warren);
  execFileSync(promtool, ["check", "metrics"], { input });
  const used = fs.readFileSync(ALERTS, "utf8").match(/warren_\w+/g) ?? ["none"];
  expect(input.match(/^warren_\w+/gm)).toEqual(expect.arrayContaining(used));
});

test("each query of the Grafana dashboard finds something in a real scrape", async ({ fleet, warrens }, testInfo) => {
  const promtool = needs("promtool", findOnPath("promtool"));
  await fleet.addRabbits(2);
  await fleet.failDrive("rabbit1", 2);
  await fleet.powerOff("rabbit2");
  const scraped = Object.entries(await samples(await warrens.start()));

  type Dashboard = { panels: { targets: { expr: string }[] }[] };
  const { panels } = JSON.parse(fs.readFileSync(DASHBOARD, "utf8")) as Dashboard;
  const queries = panels.flatMap(({ targets }) => targets.map(({ expr }) => expr.replaceAll("$job", "warren")));
  expect(queries).not.toEqual([]);
  const input_series = scraped.map(([series, value]) => {
    const [name, labels = "}"] = series.split("{");
    return { series: `warren_${name}{job="warren",${labels}`, values: String(value) };
  });
  const promql_expr_test = queries.map((query) => ({
    expr: `count(${query}) > bool 0`,
    eval_time: "0m",
    exp_samples: [{ labels: "{}", value: 1 }],
  }));
  const cases = testInfo.outputPath("dashboard-cases.yaml");
  fs.writeFileSync(cases, JSON.stringify({ tests: [{ interval: "1m", input_series, promql_expr_test }] }));
  await run(promtool, ["test", "rules", cases]);
});
