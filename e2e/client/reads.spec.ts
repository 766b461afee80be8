import fs from "node:fs";
import path from "node:path";
import { carryOut, shows } from "../support/fixtures";
import { PROGRAM, TOKEN } from "../support/warren";
import { expect, test } from "./shell";

const CONTROL = /(?!\n)\p{Cc}/u;

test("lists the fleet, its jobs, drives and record in each format", async ({ fleet, warrens, shellFor }) => {
  await fleet.addRabbits(4, { labels: (_, at) => ({ cabinet: at < 2 ? "a" : "b" }) });
  await fleet.addJob({ id: 1, jobID: "f3Gx9tQ", user: 1001, rabbits: ["rabbit2"], message: "bad\u001b[2J\u009b1m" });
  await fleet.changeDrive("rabbit3", 2, { model: "x\u001b]0;title\u0007\u009b", firmwareVersion: "105" });
  const warren = await warrens.start(["--cluster-name", "lab"]);
  await carryOut(warren.api, "disable", "rabbit[1-2]", { reason: '=fan, "loud"' });
  await shows(warren.api, "rabbit2", { disabled: true });
  const sh = shellFor(warren);
  const out = async (line: string) => {
    const result = await sh(line);
    expect(result, line).toMatchObject({ code: 0 });
    expect(result.out + result.err, line).not.toMatch(CONTROL);
    return result.out;
  };

  expect(await out("warren status")).toMatch(/^lab: 2 of 4 rabbits in service, 32 computes affected\.\n/);
  expect(await out("warren rabbits")).toMatch(/^rabbit2 +Disabled, jobs running +1 +0 +\d+s +operator +=fan, "loud"$/m);
  expect(await out("warren rabbits --state Disabled -o hostlist")).toBe("rabbit[1-2]\n");
  expect(await out("warren rabbits -l 'cabinet in (b)' -o hostlist")).toBe("rabbit[3-4]\n");
  expect(await out("warren rabbits --state offline -o hostlist")).toBe("");
  expect(await out("warren rabbits rabbit1 -o csv")).toMatch(/^name,.*\nrabbit1,.*,"'=fan, ""loud""",\n$/);
  expect(JSON.parse(await out("warren rabbits -o json"))).toEqual(await warren.api.get("/rabbits"));
  expect(await out("warren rabbit rabbit2")).toMatch(/Disabled by operator.*\nf3Gx9tQ +1001/s);

  for (const command of ["rabbits", "jobs", "drives", "audit"])
    expect(await out(`warren ${command} node1020 -o hostlist`), command).toBe("rabbit2\n");
  expect(await out("warren rabbit node1020")).toMatch(/^rabbit2: /);
  expect(await out("warren jobs --user 1001")).toMatch(/^f3Gx9tQ +1001 .* rabbit2$/m);
  expect(await out("warren job ƒ3Gx9tQ")).toMatch(/^Job f3Gx9tQ of user 1001.*NNF says: bad/s);
  expect(await out("warren drives --firmware 105")).toMatch(/^RABBIT.*\nrabbit3 +2 +Ready .*\n$/);
  expect(JSON.parse(await out("warren drives rabbit3 -o json"))).toEqual(
    await warren.api.get("/drives?rabbit=rabbit3"),
  );
  expect((await out("warren drives rabbit3 -o csv")).split("\n")).toHaveLength(1 + 16 + 1);
  expect(await out("warren audit rabbit1 --person oper")).toMatch(/rabbit1 +Disable +Done +operator/);
  const [later, earlier] = (await warren.api.get("/audit?action=disable")).entries.map(({ rabbit }) => rabbit);
  expect(await out("warren audit --action disable -o csv")).toMatch(new RegExp(`^time,.*${later}.*${earlier}`, "s"));
  const [cursor] = /--cursor \S+/.exec((await sh("warren audit --action disable --limit 1")).err) ?? [];
  expect(await out(`warren audit --action disable ${cursor} -o hostlist`)).toBe(`${earlier}\n`);
  expect(await out("warren report -o hostlist")).toBe("rabbit[1-2]\n");
  expect(await out("warren report")).toMatch(/^Warren watched only < 1% of this period\.\nIn service for [\d.]+%/);
  expect(await out("warren operations")).toMatch(/disable +done .* rabbit\[1-2\]/);
  expect(await sh("warren drives | head -c 1")).toEqual({ code: 0, out: "R", err: "" });

  const completions = (words: string) =>
    out(
      `bash -c 'eval "$(warren completion bash)"; COMP_WORDS=(warren ${words}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _warren; echo \${COMPREPLY[*]}'`,
    );
  expect(await completions("dra")).toBe("drain drain-csi\n");
  expect(await completions("drain --wa")).toBe("--wait\n");
  expect(await completions("rabbits -o h")).toBe("hostlist\n");
  expect(await completions('drain -r why ""')).toBe("rabbit1 rabbit2 rabbit3 rabbit4\n");

  for (const line of [
    "rabbit",
    "stats",
    "rabbits --state fine",
    "rabbits 'r[1'",
    "rabbits -l ''",
    "audit --since soon",
    "status --server ''",
  ]) {
    expect(await sh(`warren ${line}`), line).toMatchObject({ code: 2, out: "" });
  }
  for (const line of ["rabbits rabbit9", "job 99", "operation none"])
    expect((await sh(`warren ${line}`)).code, line).toBe(1);
  expect(await out("warren drain --help")).toContain("Examples:\n  warren drain ");
  expect(await out("warren --help")).toMatch(/--kubeconfig <FILE>.*\n {2}status /s);

  // The client must start quickly, so it must work from a copy that lacks Next, libsql, zod and the Kubernetes client.
  const isSlow = (file: string) =>
    file.endsWith(".js") && /^\/\/ node_modules\/(zod|@kubernetes)\//m.test(fs.readFileSync(file, "utf8"));
  const filter = (file: string) => !file.endsWith("/pages") && !isSlow(file);
  fs.cpSync(path.dirname(PROGRAM), `${sh.folder}/alone`, { recursive: true, filter });
  fs.writeFileSync(`${sh.folder}/package.json`, '{ "type": "module" }');
  expect(await out("alone/warren.js status")).toContain("2 of 4");

  await warren.stop();
  expect(await sh("warren status")).toMatchObject({
    code: 4,
    out: "",
    err: expect.stringContaining("cannot be reached"),
  });
});

test("sends a token only where it belongs", async ({ fleet, cluster, warrens, shellFor }) => {
  test.skip(!cluster.real, "needs RBAC");
  await fleet.addRabbits(1);
  const [local, team] = await Promise.all([warrens.start(), warrens.start(["--auth", "cluster"], { user: "admin" })]);
  const sh = shellFor(team);
  const as = (user: "viewer" | "operator") => ({ WARREN_TOKEN: undefined, KUBECONFIG: cluster.kubeconfig(user) });

  expect(await sh("warren disable rabbit1 -r fan --yes", as("viewer"))).toMatchObject({
    code: 3,
    err: expect.stringContaining("viewer may not patch"),
  });
  expect(await fleet.disabled()).toEqual([]);
  expect((await sh("warren disable rabbit1 -r fan --yes", as("operator"))).code).toBe(0);
  expect(await fleet.disabled()).toEqual(["rabbit1"]);
  expect(await team.as(cluster.tokens.admin).audit()).toMatchObject([
    { actor: "viewer", outcome: "refused" },
    { actor: "operator", outcome: "done" },
  ]);
  expect(await sh("warren status", { ...as("operator"), WARREN_TOKEN: "wrong" })).toMatchObject({ code: 3, out: "" });

  expect(await sh(`warren --server ${local.url} status`, as("operator"))).toMatchObject({
    code: 3,
    err: expect.stringContaining("start-up token"),
  });
  expect((await sh(`warren status --server '${local.url}/?token=${TOKEN}'`, as("operator"))).code).toBe(0);

  // This address leads to the same Warren, but is not loopback by name.
  const elsewhere = `warren status --server ${team.url.replace("127.0.0.1", "0.0.0.0")}`;
  for (const env of [as("operator"), { WARREN_TOKEN: cluster.tokens.operator }]) {
    expect(await sh(elsewhere, env)).toMatchObject({
      code: 2,
      out: "",
      err: expect.stringContaining("--allow-plain-http"),
    });
    expect((await sh(`${elsewhere} --allow-plain-http`, env)).code).toBe(0);
  }
});
