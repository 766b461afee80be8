import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { findOnPath } from "../cluster/binaries";
import { createAuthority } from "../cluster/certificates";
import { freePorts, until } from "../cluster/processes";
import { openAction } from "../support/dialog";
import { expect, test } from "../support/fixtures";
import { entering, signInHeading, submitToken } from "./browser";
import { needs } from "../support/programs";
import { postToken } from "./requests";

/** As bare as a proxy comes: it rewrites Host, buffers replies and speaks HTTP/1.0 to Warren. */
function writeConfig(dir: string, port: number, upstream: string) {
  const { certFile, keyFile } = createAuthority(dir, "P-256").serverCertificate();
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  const config = `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${scratch.join(" ")}
      server {
        listen 127.0.0.1:${port} ssl;
        ssl_certificate ${certFile};
        ssl_certificate_key ${keyFile};
        location / {
          proxy_pass ${upstream};
          proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        }
      }
    }`;
  fs.writeFileSync(path.join(dir, "nginx.conf"), config);
}

test.use({ ignoreHTTPSErrors: true });

test("works behind nginx terminating TLS", async ({ page, request, fleet, cluster, warrens }) => {
  test.skip(!cluster.real, "needs TokenReview");
  const program = needs("nginx", findOnPath("nginx"));
  await fleet.addRabbits(2);
  const [port = 0, publicPort = 0] = await freePorts(2);
  const url = `https://localhost:${publicPort}`;
  const flags = ["--auth", "cluster", "--port", String(port), "--public-url", url, "--trust-proxy"];
  const warren = await warrens.start(flags, { user: "admin" });
  const dir = fs.mkdtempSync(path.join(cluster.dir, "nginx-"));
  writeConfig(dir, publicPort, warren.url);
  const nginx = spawn(program, ["-p", dir, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const exited = once(nginx, "exit");

  try {
    await until("nginx", async () => (await request.get(`${url}/healthz`)).ok());
    const response = await page.goto(`${url}/rabbits/rabbit1`);
    expect(response?.headers()["strict-transport-security"]).toContain("max-age=");
    await entering(page, () => submitToken(page, cluster.tokens.operator));
    expect(page.url()).toBe(`${url}/rabbits/rabbit1`);
    expect(await page.context().cookies()).toMatchObject([
      { name: expect.stringMatching(/^__Host-/), secure: true, httpOnly: true, sameSite: "Lax" },
    ]);

    await fleet.addTaint("rabbit1", "outside-change:NoSchedule");
    await expect(page.getByText("outside-change").first(), "the stream gets through").toBeVisible();
    await (await openAction(page, "Disable")).confirm({ reason: "fan noise" });
    await expect.poll(async () => (await fleet.storage("rabbit1")).spec?.state).toBe("Disabled");
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(signInHeading(page)).toBeVisible();
    expect(await page.context().cookies()).toEqual([]);

    const guess = async (n: number) => {
      const headers = { "x-forwarded-for": `192.0.2.${n}` };
      return (
        await request.post(`${url}/auth/token`, { form: { token: `wrong-${n}` }, headers, maxRedirects: 0 })
      ).status();
    };
    for (let n = 0; n < 10; n++) expect(await guess(n)).toBe(303);
    expect(await guess(10), "only the entry that nginx added counts").toBe(429);
    const another = await postToken(warren, { token: cluster.tokens.viewer }, { "x-forwarded-for": "192.0.2.1" });
    expect(another.headers["set-cookie"]).toHaveLength(1);
  } finally {
    nginx.kill("SIGKILL");
    await exited;
  }
});
